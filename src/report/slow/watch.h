/* The state of --slow, which watch.c keeps up. */
#ifndef REPORT_SLOW_WATCH_H
#define REPORT_SLOW_WATCH_H

#include "report/slow/history.h"
#include "report/slow/stall.h"
#include "report/slow/stretch.h"
#include "report/slow/waits.h"

#define SOONEST_LOOK MILLISECOND

/* A syscall as the program knows it: one call, however often the kernel restarts it. */
struct watched_call {
    struct stretch stretch;
    struct call_sketch sketch;
    remote_addr pc, stack_pointer;
    uint64_t number;
    bool is_wanted; /* by the user, if it ends as they want */
    enum verdict verdict;
    bool is_incidental; /* to work on the CPU, so the gap goes on through it */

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
    struct stretch gap;
    struct call_sketch before_gap;
    unsigned incidental_calls; /* in the gap */
    bool is_stopped;           /* by job control, at some time in this gap */
    bool has_reached;          /* the listeners know of its present stall */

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

static inline struct watch *watch_of(struct observer *observer)
{
    return REPORT_OF(struct watch, observer);
}

static inline bool is_in_call(const struct watched_thread *watched)
{
    return watched->running && !watched->call.is_incidental;
}

/* looks.c */

/* Sets the timer for then at the latest. Accepts 0. */
void watch_arm(struct watch *watch, nanoseconds time);
nanoseconds watch_keep_time(struct report *report, nanoseconds now);
void watch_on_sample(struct observer *observer, struct model_thread *thread,
                     const struct event *event);

/* The timer is set whenever a thread is active, so if it is late, we were not there to serve. */
void watch_notice_absence(struct watch *watch, nanoseconds time);

/* Before the thread ends, or the process loses its code. */
void watch_unwind_thread(struct watch *watch, struct watched_thread *watched);
void watch_unwind_process(struct watch *watch, const struct process *process);

/* verdicts.c */

/* A stretch that we find ended as we come back from an absence may have ended at any time in it. */
nanoseconds watch_sure_duration(const struct watch *watch, nanoseconds since, nanoseconds end);

/* Each of these tells of a stall, if it was one. */
void watch_judge_call(struct watch *watch, struct watched_thread *watched);
void watch_judge_gap(struct watch *watch, struct watched_thread *watched, nanoseconds end,
                     struct call_sketch next);
void watch_judge_function(struct watch *watch, struct watched_thread *watched,
                          const struct model_call *ended);

/* The same for one that goes on, at a look. */
void watch_judge_so_far(struct watch *watch, struct watched_thread *watched, nanoseconds now);

#endif
