/* Runs the reports that were asked for, on one model. */
#ifndef CLI_REPORTS_H
#define CLI_REPORTS_H

#include "cli/outputs.h"

/* Sets outputs->reports, which must be closed whether or not this succeeds. */
struct error *reports_open(struct outputs *outputs) MUST_CHECK;

/* Whether the event is to have a stack. */
bool reports_want_stack(const struct reports *reports, const struct event *event);
void reports_handle(struct reports *reports, const struct event *event);

/* Returns when to call it again, or 0. */
nanoseconds reports_keep_time(struct reports *reports);

/* Writes their answers, unless the trace never began. */
void reports_close(struct reports *reports);

#endif
