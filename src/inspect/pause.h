/* Brings processes to rest for a moment, without their noticing.
 *
 * A stop wakes a thread from its syscall, and the kernel cannot take up every call where it was: a
 * transfer returns what it has moved so far. A thread that sleeps in such a call is left asleep, as
 * is one in uninterruptible sleep. It runs on if it wakes. */
#ifndef INSPECT_PAUSE_H
#define INSPECT_PAUSE_H

#include "base/clock.h"
#include "base/error.h"
#include "proc/files.h"

struct pause {
    pid_list processes;

    /* Whether a process that refuses is left running. Otherwise that is an error. */
    bool may_skip;

    /* Wakes only those whose calls are known to go on exactly as they were. Otherwise a wait such
     * as epoll_wait begins its timeout anew. */
    bool is_wary;

    /* Called once, on the tracing thread, which has every signal blocked. */
    void (*at_rest)(struct pause *pause);

    /* Set by pause_run. */
    nanoseconds duration; /* from the first stop to the last release */
    pid_t shortened;      /* a process in which a transfer was cut short after all, or 0 */
};

/* Returns when the processes run again. After an error, at_rest has not been called. It takes the
 * wait status of any child of ours that ends meanwhile. */
struct error *pause_run(struct pause *pause) MUST_CHECK;

#endif
