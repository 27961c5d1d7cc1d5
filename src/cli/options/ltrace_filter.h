/* ltrace's filters, such as `malloc+free@libfoo*-@MAIN`. */
#ifndef CLI_OPTIONS_LTRACE_FILTER_H
#define CLI_OPTIONS_LTRACE_FILTER_H

#include "cli/options.h"
#include "cli/options/words.h"

/* Adds a chain of rules that select in this way. */
struct error *ltrace_filter_parse(struct options *options, struct argument filter,
                                  unsigned way) MUST_CHECK;

#endif
