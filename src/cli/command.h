/* Works out how to run the command, and catches what would stop it from running. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "cli/options.h"

/* Free the program whether or not this succeeds. */
struct error *command_prepare(const struct options *options, struct program *program) MUST_CHECK;
void command_free(struct program *program);

#endif
