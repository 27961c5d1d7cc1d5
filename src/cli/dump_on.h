/* --dump-on: watches a trace for the moment, and dumps once. */
#ifndef CLI_DUMP_ON_H
#define CLI_DUMP_ON_H

#include "cli/outputs.h"

/* Before the program starts, so that a file that cannot be written is refused in time. */
struct error *dump_watch_check(const struct options *options) MUST_CHECK;

/* NULL unless there is a trigger. probes may be NULL. */
struct dump_watch *dump_watch_new(struct outputs *outputs, struct extension *probes);

void dump_watch_handle(struct dump_watch *watch, const struct event *event);

/* For the engine's client, when all threads have stopped. */
void dump_watch_frozen(struct dump_watch *watch);

/* Says so if the moment never came. Fails if it came, and no core could be written. */
bool dump_watch_conclude(const struct dump_watch *watch) MUST_CHECK;

/* Accepts NULL. */
void dump_watch_free(struct dump_watch *watch);

#endif
