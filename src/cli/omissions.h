/* What a static binary leaves out. An ordinary build omits nothing. */
#ifndef CLI_OMISSIONS_H
#define CLI_OMISSIONS_H

#include "cli/options.h"

/* A line for each, to follow the version. */
void omissions_print(FILE *out);

/* Refuses settled options that ask for one. --fast is dropped instead, with a warning. */
struct error *omissions_settle(struct options *options) MUST_CHECK;

#endif
