/* ltrace's -c: one table of functions and syscalls, by name alone. */
#ifndef REPORT_LTRACE_SUMMARY_H
#define REPORT_LTRACE_SUMMARY_H

#include "output/ltrace.h"

/* The table is written when the sink finishes. */
struct sink *ltrace_summary_new(struct log *log, const struct ltrace_options *options);

#endif
