/* The output of what gives one answer, and does not trace. */
#ifndef CLI_ANSWER_H
#define CLI_ANSWER_H

#include "cli/options.h"

/* Writes to standard output, or where -o says. JSON gets its header line. */
struct error *answer_write(const struct options *options, const struct buffer *lines) MUST_CHECK;

#endif
