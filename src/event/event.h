/* What happens to traced threads, and the interface of whatever consumes it. */
#ifndef EVENT_EVENT_H
#define EVENT_EVENT_H

#include "event/call.h"
#include "event/source.h"

#include <signal.h>

/* Where a thread was at an event. */
struct location {
    const struct abi *abi; /* of its last syscall; NULL before the first */
    uint64_t syscall;      /* the number of that */
    remote_addr pc;        /* 0 if unknown */
};

struct thread {
    pid_t tid, pid;
    struct source *source;
    struct location location; /* kept up between calls only on request */
};

/* A thread's first event is START, and its last is EXIT or DETACH. Each call that begins ends
 * before that. */
enum event_kind {
    EVENT_START,
    EVENT_CALL_BEGIN,
    EVENT_CALL_END,
    EVENT_SIGNAL,
    EVENT_STOP,
    EVENT_SAMPLE, /* asked for; call is the syscall that the thread is known to be in, or NULL */
    EVENT_EXEC,
    EVENT_EXIT,
    EVENT_DETACH,
};

enum start_cause {
    START_LAUNCHED,
    START_ATTACHED,
    START_SIBLING, /* attached along with another thread of its process */
    START_CREATED,
};

struct event {
    enum event_kind kind;
    nanoseconds time;
    const struct thread *thread;
    const struct stack *stack; /* at a signal, if the user wants it */
    nanoseconds cpu_time;      /* at an exit, on request: of the process and its reaped children */
    union {
        struct {
            enum start_cause cause;
            size_t threads; /* attached, this one included */
            pid_t creator;  /* the thread that made it, or 0 if unknown */
            uint64_t clone_flags;
        } start;
        struct call *call;
        const siginfo_t *signal;
        int stop_signal;
        struct {
            /* A thread that execs takes its leader's id, and the leader has no EXIT. */
            pid_t former_tid;
            const char *path;
            const struct call *call; /* NULL unless its beginning was reported */
        } exec;
        int wait_status;
    };
};

struct sink {
    /* The thread's source can be read until this returns. */
    void (*handle)(struct sink *sink, const struct event *event);

    /* Writes what is left, and frees the sink. */
    void (*finish)(struct sink *sink);
};

#endif
