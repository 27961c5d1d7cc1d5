/* A traced thread, and how an extension such as the library-call probes takes part in its life. */
#ifndef ENGINE_TASK_H
#define ENGINE_TASK_H

#include "arch/arch.h"
#include "base/map.h"
#include "engine/engine.h"
#include "proc/live_source.h"

/* A wait that tracing interrupted, and that the engine has started again. */
struct restart {
    bool active;
    uint64_t number;
    remote_addr stack_pointer;
    nanoseconds deadline; /* 0 if it has no timeout */
    int timeout_result;
    bool expired; /* so we have interrupted it */
};

/* A transfer that tracing cut short, and that the task has been sent back to finish. */
struct remainder {
    bool active;
    struct registers cut_short;
    uint64_t inner_length; /* of the piece that is being moved; 0 if it is the last */
};

struct taken_signal {
    int number; /* 0 if there has been none */
    nanoseconds time;
};

/* Where CLONE_UNTRACED was taken out of a clone's flags, to be put back afterwards. */
struct untraced_clone {
    bool active;
    const struct abi *abi;
    uint64_t flags;
    remote_addr address; /* 0 if they are in a register */
};

struct tampering {
    struct map counts;                 /* of calls, by description */
    const struct injection *injection; /* into the call that is running, or NULL */
};

#define UNTIL_RELEASED INT64_MAX

/* A stop that has been handled, at which the task stays for a time. */
struct hold {
    nanoseconds until; /* 0 if there is none; UNTIL_RELEASED */
    int status, signal;
};

struct task {
    struct thread thread;
    struct live_source live;
    struct engine *engine;
    void *extension_state, *bypass_state;
    nanoseconds replay_time; /* 0 unless it runs on while its past calls are reported */

    bool shown;          /* its events are reported; otherwise it is followed only for its safety */
    bool fresh;          /* it has not stopped yet */
    bool before_exec;    /* still running our code, on the way to the launched program */
    bool own_filter;     /* it has a seccomp filter that may hide calls from ours */
    bool has_clean_past; /* we have seen all that it did, and it installed no filter */
    bool interrupted;    /* we asked for a stop, which has not come */
    bool is_disturbed;   /* that request may have cut a transfer short */
    bool owes_sample;
    bool group_stopped; /* by job control */
    bool parked;        /* held at an interrupt stop while the engine leaves */
    bool exiting;       /* it will run no more of the program */

    bool in_syscall;       /* between the entry and exit stops of syscall */
    bool has_left_syscall; /* whatever its registers suggest, until it enters another */
    bool call_open; /* syscall's beginning was reported, and not yet its end. Unless in_syscall, the
                     * task is about to make that call, or to go on with it; or it has no stops. */
    bool creating;  /* it may have made a child whose event has not come */
    struct call syscall;
    char unknown_name[32];
    uint64_t clone_flags;
    const char *interrupted_call; /* what restart_syscall would resume */
    nanoseconds system_time;
    struct restart restart;
    struct remainder remainder;
    struct taken_signal last_signal;
    struct untraced_clone untraced;
    struct tampering tampering;
    struct hold hold;
};

struct task_origin {
    enum start_cause cause;
    struct task *creator; /* NULL also if it was killed before it could report the task */
    uint64_t clone_flags;
};

/* The task is stopped in every callback unless it says otherwise. */
struct extension {
    const char *const *watched_syscalls; /* ends with NULL */
    bool ignores_syscalls;               /* so no task stops at any, unless some are selected */

    /* The task may not have stopped yet. */
    void (*task_started)(struct extension *extension, struct task *task, struct task_origin origin);

    /* At a task's first stop, and at any that task_interrupt asked for. */
    void (*task_interrupted)(struct task *task);
    void (*task_creating)(struct task *task); /* at the entry of a fork or clone */
    void (*task_execed)(struct task *task);

    /* At each entry that stops, before it is reported. Returns how many calls it is inside. */
    unsigned (*syscall_entered)(struct task *task);
    void (*watched_syscall_returned)(struct task *task);

    /* Returns true if the signal was the extension's own, and is not to be delivered. */
    bool (*claim_signal)(struct task *task, int signal);

    /* After each stop. If not, the task is held until task_release. While the engine is leaving,
     * a task that goes on runs no more of the program until withdraw. */
    bool (*may_go_on)(struct task *task, int signal, bool is_leaving);

    /* Ends the calls that it has reported for the task, which may be running or dead. */
    void (*end_calls)(struct task *task, enum call_state state);

    /* The task is dead, or no longer traced. */
    void (*task_ended)(struct task *task);

    /* Whether the task would come to harm without a tracer. */
    bool (*needs_tracer)(const struct task *task);

    /* Whether withdraw needs this task parked even if it is blocked in a syscall. */
    bool (*needs_stop)(struct task *task);

    /* Undoes every change to the task's memory. If all_quiet, each task is either parked or
     * blocked in a syscall. */
    void (*withdraw)(struct task *task, bool all_quiet);
};

/* Reports an event of a task that is shown. */
void task_report(struct task *task, struct event event);

/* The same for the beginning or end of a call, at the time that its record gives. */
void task_report_call(struct task *task, enum event_kind kind, struct call *call);

/* The time of what the task is doing. */
static inline nanoseconds task_now(const struct task *task)
{
    return task->replay_time ?: clock_now();
}

/* Asks for an interrupt stop before the task runs any more of the program. */
void task_interrupt(struct task *task);

/* Asks again whether a task that the extension has held may go on. */
void task_release(struct task *task);

/* Whether one of these signals is about to be delivered to this very thread. An interrupt stop is
 * reported ahead of that, even if the signal is of a breakpoint or a fault. */
bool task_has_pending(const struct task *task, uint64_t signals);

static inline bool task_has_trap_pending(const struct task *task)
{
    return task_has_pending(task, signal_bit(SIGTRAP));
}

/* Of the stop that the task is at. */
bool task_read_signal(const struct task *task, siginfo_t *signal) MUST_CHECK;

/* Explains a failure: a task that is killed leaves its stop at once. */
bool task_was_killed(const struct task *task);

#define ARGUMENTS(...) ((const uint64_t[SYSCALL_ARGUMENTS]){__VA_ARGS__})

/* Makes the task run a syscall, and puts it back as it was. The task must be at an interrupt stop,
 * or at a signal that will not be delivered. Returns the result or a negative errno: -EPERM also
 * when the task's sandbox might punish the call, and -ESRCH when the task has been killed. */
int64_t task_run_syscall(struct task *task, const struct abi *abi, const char *name,
                         const uint64_t arguments[SYSCALL_ARGUMENTS]);

/* The kernel's struct sigaction, which begins with the handler. */
struct raw_action {
    uint8_t bytes[32];
};

/* Has the task get or set an action, as task_run_syscall would. */
int64_t task_exchange_action(struct task *task, const struct abi *abi, int signal,
                             struct raw_action *action, bool sets);

/* Gives the user a message once; the same text is not repeated. */
void engine_notice(struct engine *engine, const char *format, ...) PRINTF_LIKE(2);

#endif
