/* --flame: draws files of folded stacks. */
#ifndef CLI_FLAME_H
#define CLI_FLAME_H

#include "cli/options.h"

struct error *flame_run(const struct options *options) MUST_CHECK;

#endif
