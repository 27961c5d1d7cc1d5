/* --core, --peek and --refs. */
#ifndef CLI_MEMORY_H
#define CLI_MEMORY_H

#include "cli/options.h"

struct error *memory_run(const struct options *options) MUST_CHECK;

#endif
