/* The state of --slow, shared by watch.c, which follows threads, and verdicts.c, which decides what
 * to say of a stretch that was long. */
#ifndef REPORT_SLOW_WATCH_H
#define REPORT_SLOW_WATCH_H

#include "report/slow/history.h"
#include "report/slow/stall.h"
#include "report/slow/stretch.h"
#include "report/slow/waits.h"

/* A syscall as the program knows it: one call, however often the kernel restarts it. */
struct watched_call {
    struct stretch stretch;
    struct call_sketch sketch;
    remote_addr pc, stack_pointer;
    uint64_t number;
    enum verdict verdict;

    /* As of the end of its latest part. */
    nanoseconds ended;
    bool has_returned, is_selected;
    int error;
    char *subject;
};

struct watched_thread {
    struct model_thread *thread;
    struct watched_call call;
    const struct model_call *running; /* the part of that call that it is in, or NULL */
    bool is_interrupted;              /* so the call may yet go on */
    struct stretch gap;               /* since that call, unless one is running */
    bool is_stopped;                  /* by job control, at some time in this gap */
    bool has_reached;                 /* the listeners know of its present stall */

    unsigned functions;      /* how many library calls it is in */
    struct stretch function; /* has a look at every one that is slow */

    struct expectations expectations;
    struct {
        remote_addr stack_pointer;
        nanoseconds ended;
        unsigned count;
    } sleeps; /* that follow each other, at one place */
    struct history *history;
};

struct watch {
    struct report report;
    const struct stall_settings *settings;
    struct waits waits;
    struct decode_pool pool;
    struct map threads; /* by the address of the model's */
    uint64_t threads_seen;
    bool tells_on_reaching;

    nanoseconds first_look; /* how far into a stretch it is taken */
    nanoseconds due;        /* of our timer, or 0 */

    /* The last time that we overslept, while threads may have stood waiting for us. */
    nanoseconds absent_from, absent_until;
    uint64_t doubtful;
    struct buffer lines;
};

/* Each of these tells of a stall, if it was one. */
void watch_judge_call(struct watch *watch, struct watched_thread *watched);
void watch_judge_gap(struct watch *watch, struct watched_thread *watched, nanoseconds end,
                     struct call_sketch next);
void watch_judge_function(struct watch *watch, struct watched_thread *watched,
                          const struct model_call *call);

/* The same for one that goes on, at a look. */
void watch_judge_so_far(struct watch *watch, struct watched_thread *watched, nanoseconds now);

#endif
