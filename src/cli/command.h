/* Finds the program that a command names. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "engine/engine.h"

/* Searches as a shell does, and reports what would make the exec fail. The caller frees
 * program->path. */
struct error *command_find(char **argv, struct program *program) MUST_CHECK;

#endif
