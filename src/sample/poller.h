/* Samples by looking at every thread at each tick. This sees waits, and needs no perf events.
 *
 * A thread that runs is stopped, by the engine, for as long as it takes to copy its stack. One that
 * waits is left asleep: /proc gives its stack pointer and pc, which are usually enough. */
#ifndef SAMPLE_POLLER_H
#define SAMPLE_POLLER_H

#include "engine/engine.h"
#include "sample/processes.h"

bool poller_can(enum profile_kind kind);

struct poller *poller_new(struct sampling sampling, struct engine *engine,
                          struct collector *collector, struct processes *processes);

/* Ends the waits that are still going on. */
void poller_free(struct poller *poller);

/* Before the engine attaches to the processes, after which some of their waits would all be called
 * restart_syscall. */
void poller_note_waits(struct poller *poller, const pid_list *pids);

void poller_handle(struct poller *poller, const struct event *event);

/* Takes the ticks that are still due. */
void poller_catch_up(struct poller *poller);

/* Whether a thread that was running has yet to stop for its sample. */
bool poller_awaits_stops(const struct poller *poller);

/* Returns when to call it again. */
nanoseconds poller_keep_time(struct poller *poller);

#endif
