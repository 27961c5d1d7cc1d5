/* Tells a wait for work, which is no stall however long it lasts, from a wait that holds work up.
 */
#ifndef REPORT_SLOW_WAITS_H
#define REPORT_SLOW_WAITS_H

#include "event/named_calls.h"
#include "report/report.h"

enum verdict {
    VERDICT_UNKNOWN,
    VERDICT_IDLE,
    VERDICT_STALL,
    VERDICT_SLEEP,   /* a stall, unless it is all that the thread does */
    VERDICT_IF_LOCK, /* a futex, of which only the stack tells */
};

struct waits {
    struct observer *observer; /* whose notes on files these are */
    struct call_index kinds;
    struct decode_pool pool;
    bool sees_all; /* syscalls. Otherwise a read or a poll is never taken for idle. */
};

/* What a thread has done that it may now wait for. */
struct expectations {
    bool has_asked, has_forked;
    bool has_event_loop;
};

void waits_init(struct waits *waits, struct observer *observer, bool sees_all);
void waits_free(struct waits *waits);

/* For every call that returns. Returns whether it brought the thread input from outside. */
bool waits_observe(struct waits *waits, const struct model_call *call,
                   struct expectations *expectations);
void waits_forget_file(struct waits *waits, struct open_file *file);

/* Whether it is a call that computing brings with it, such as for memory. */
bool wait_is_incidental(const struct waits *waits, const struct model_call *call,
                        struct expectations expectations);

/* Without reading the thread, so that the usual idle waits are never disturbed. */
bool wait_is_surely_idle(const struct waits *waits, const struct model_call *call,
                         struct expectations expectations);

/* A stop cuts a transfer short, and fails some other calls. */
bool wait_bears_interruption(const struct waits *waits, const struct call *call);

/* During a callback for the call's thread. Unless its memory is at hand, a poll counts as idle. */
enum verdict wait_judge(struct waits *waits, const struct model_call *call,
                        struct expectations expectations, bool has_memory);
bool stack_waits_for_lock(const struct stack *stack);

#endif
