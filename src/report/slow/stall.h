/* --slow: a call that takes long, or a long time between two calls. */
#ifndef REPORT_SLOW_STALL_H
#define REPORT_SLOW_STALL_H

#include "report/report.h"

/* Enough of a call to name it afterwards. */
struct call_sketch {
    const char *name; /* NULL where there was no call */
    int fd;           /* its first argument, or -1 if that is not one */
};

enum stall_kind {
    STALL_IN_CALL,
    STALL_ON_CPU,
    STALL_OFF_CPU, /* between calls, yet not runnable: in page faults, or frozen */
};

struct stall {
    enum stall_kind kind;
    struct model_thread *thread;
    nanoseconds began, duration;
    bool is_over;
    const struct stack *stack; /* NULL if none could be taken */
    const struct history *history;

    struct call_sketch call; /* or the one before the gap */
    const char *library;
    const char *subject; /* the call's path or peer, or NULL */
    int error;
    bool is_idle;        /* a wait for work, which is told of only on request */
    bool is_last_of_run; /* a sleep that has turned out to be a timer's */

    struct call_sketch next_call;
    unsigned queued_percent; /* of time on the CPU, what was spent waiting for one */
};

struct stall_listener {
    /* As a stall reaches the threshold. Its thread is stopped. May be NULL. */
    void (*reached)(struct stall_listener *listener, const struct stall *stall);

    /* When it ends, or the thread or the trace does. May be NULL. */
    void (*ended)(struct stall_listener *listener, const struct stall *stall);
    struct stall_listener *next;
};

struct stall_settings {
    nanoseconds threshold;
    size_t context;    /* how many of a thread's calls to remember */
    unsigned statuses; /* of the calls to tell of */
    bool sees_all;     /* syscalls, without which the time between two means nothing */
    bool sees_functions;
    bool prints;
    bool holds_threads; /* A thread waits at each call until we have handled it. */
    struct stall_listener **listeners;
};

/* Before the trace begins. */
static inline void stall_listen(const struct stall_settings *settings,
                                struct stall_listener *listener)
{
    listener->next = *settings->listeners;
    *settings->listeners = listener;
}

/* Its settings are a struct stall_settings. */
extern const struct report_kind slow_report;

/* lines.c */

/* "read(3)" */
void call_sketch_format(struct buffer *out, struct call_sketch call);
void stall_write_text(struct buffer *out, const struct stall *stall, bool names_thread,
                      bool verbose);
void stall_write_json(struct buffer *out, const struct stall *stall);

#endif
