/* The engine's parts, to each other. */
#ifndef ENGINE_INTERNAL_H
#define ENGINE_INTERNAL_H

#include "base/dict.h"
#include "engine/bypass.h"

#include <linux/filter.h>
#include <sys/ptrace.h>

enum {
    FILTER_COOKIE = 0x7ace, /* tells our filter's stops from those that a program's own asks for */
    CROWD = 256,            /* tasks */
};

/* What the engine itself must know about a syscall. */
enum duty {
    DUTY_NONE,
    DUTY_FORK,
    DUTY_VFORK,
    DUTY_CLONE,
    DUTY_CLONE3,
    DUTY_SECCOMP,
    DUTY_PRCTL,
    DUTY_PTRACE,
    DUTY_RESTART_SYSCALL,
    DUTY_SIGRETURN,
    DUTY_EXTENSION,
};

/* A report from wait. */
struct stop {
    pid_t tid; /* 0 once it has been superseded */
    int status;
    nanoseconds system_time, user_time;
    nanoseconds claimed_by; /* of a stranger: until then, a creator that was not seen may report */
};

/* What is known of which of very many tasks will stop next. */
struct crowd {
    pid_t latest[8]; /* to have stopped, or been woken */
    size_t noted;
    struct map waiters; /* the tid that last waited on a futex, by its address */
    nanoseconds next_walk;
    nanoseconds asking_time; /* of a wait for one task */
};

enum engine_state {
    ENGINE_TRACING,
    ENGINE_LEAVING,   /* waiting for tasks to come to rest */
    ENGINE_LINGERING, /* serving filtered tasks in silence */
    ENGINE_DONE,
};

struct engine {
    struct engine_options options;
    struct engine_client *client;
    struct extension *extension;
    struct bypass *bypass;
    uint8_t duties[MAX_ABIS][MAX_SYSCALLS]; /* enum duty */

    enum engine_state state;
    bool leave_requested;
    nanoseconds latest_event;
    nanoseconds leave_deadline;
    nanoseconds freeze_deadline; /* 0 unless tasks are being frozen */
    nanoseconds wake_time;       /* 0 if the timer is not set */

    struct map tasks;      /* by tid */
    struct task *handling; /* whose stop is being handled, or NULL */
    size_t shown_count;
    size_t creating_count;

    VECTOR(struct stop) stops; /* collected, and from next_stop on not yet handled */
    size_t next_stop;
    struct map queued; /* by tid, 1 more than the index of its latest stop among those */
    struct crowd crowd;
    VECTOR(struct stop) strangers; /* first stops that came before their creator's event */
    unsigned poll_backoff, waits_before_poll;
    bool expects_stop; /* the latest task to be resumed stops at every syscall */

    pid_t program;
    const struct program *launched;
    bool filtered;
    bool ignores_syscalls;     /* nobody wants any, so tasks run free between signals */
    unsigned harmless_filters; /* ours, and those that we run under too */
    struct dict notices;
};

static inline int stop_event(int status)
{
    return status >> 16;
}

static inline long ptrace_request(enum __ptrace_request request, const struct task *task,
                                  uintptr_t data)
{
    return ptrace(request, task->thread.tid, NULL, data);
}

static inline bool engine_is_crowded(const struct engine *engine)
{
    return engine->tasks.count >= CROWD;
}

static inline bool engine_changes_programs(const struct engine *engine)
{
    return engine->extension || engine->bypass;
}

/* Between the stops of a syscall that an injection keeps from running. */
static inline bool task_call_is_replaced(const struct task *task)
{
    return task->in_syscall && (task->syscall.tampered & TAMPERED_RESULT);
}

/* task.c */
struct task *task_find(const struct engine *engine, pid_t tid);
struct task *task_new(struct engine *engine, pid_t tid, pid_t pid);
void task_show(struct task *task, struct task_origin origin, size_t threads);

/* To the bypass and the extension. */
void task_announce(struct task *task, struct task_origin origin);
bool task_needs_tracer(const struct task *task);

/* Reports the end of every open call. */
void task_end_calls(struct task *task, enum call_state state);

/* Reports the detach; the task itself stays traced. */
void task_hide(struct task *task);
void task_free(struct task *task);
void task_set_creating(struct task *task, bool creating);
void task_resume(struct task *task, int signal);
void task_detach(struct task *task);
unsigned engine_ptrace_options(const struct engine *engine);

/* The number that comes with an event stop. Fails if the task has since been killed. */
bool task_event_message(const struct task *task, int event, unsigned long *message) MUST_CHECK;

/* wait.c */

/* False when the wait was interrupted, or there is nothing to wait for. */
bool engine_next_stop(struct engine *engine, struct stop *stop);
void engine_queue_stop(struct engine *engine, struct stop stop);

/* NULL if the task has none that is yet to be handled. */
struct stop *engine_queued_stop(const struct engine *engine, pid_t tid);

/* Queues a stop of that task, or with -1 of any. Returns as wait does. */
pid_t engine_collect(struct engine *engine, pid_t tid, int flags);

/* Returns the task that the signal names, or 0 if none came. */
pid_t await_child_signal(nanoseconds patience);

/* Waits for this task alone. Fails if it has died and cannot report that yet, or been replaced. */
bool task_await_stop(const struct task *task, int *status);

/* Counts the children of killed creators too, which are not tasks until they stop. */
bool engine_has_tracees(const struct engine *engine);

/* crowd.c */
void crowd_note_task(struct crowd *crowd, pid_t tid);

/* At its entry. */
void crowd_note_syscall(const struct task *task);

/* False, having done nothing, when it is time to wait for any task. */
bool crowd_collect_likely(struct engine *engine);

/* After such a wait, queues every other stop that is ready. */
void crowd_collect_rest(struct engine *engine);

/* Once few tasks are left. */
void crowd_disperse(struct crowd *crowd);

/* stops.c */
void engine_handle_stop(struct engine *engine, struct stop stop);

/* Lets the tasks go on whose holds end by this time. */
void engine_end_holds(struct engine *engine, nanoseconds time);

/* syscalls.c */
void engine_assign_duties(struct engine *engine);
enum duty task_duty(const struct task *task);

/* Returns the signal to send. */
int task_on_syscall_stop(struct task *task);

/* A signal has come before the task could go on with a call that we interrupted. */
void task_end_suspended_syscall(struct task *task);

/* Fills task->syscall from registers, at a stop inside a call whose entry was not seen. */
bool task_recover_syscall(struct task *task, const struct registers *registers);

/* children.c */
bool task_is_vfork_parent(const struct task *task);
void task_on_creating_entry(struct task *task);
void task_on_creating_exit(struct task *task);

/* Fails if the task has been killed meanwhile, and so is on its way to its exit stop. */
bool task_on_child_event(struct task *task, int event) MUST_CHECK;
void task_on_creator_killed(struct task *task);
void task_restore_clone_flags(struct task *task);
void engine_hold_stranger(struct engine *engine, struct stop stop);
void engine_adopt_orphans(struct engine *engine);

/* restart.c */
void restart_on_entry(struct task *task);
void restart_on_exit(struct task *task);

/* At the stop for a signal, or with 0 at an interrupt stop. */
void restart_on_signal(struct task *task, int signal);
void restart_on_group_stop(struct task *task);
void restart_check_deadlines(struct engine *engine);

/* At those stops: fills in the registers and task->syscall, if the task is leaving a call. */
bool task_find_interrupted_syscall(struct task *task, struct registers *registers) MUST_CHECK;

/* Keeps that from finding a call until the task has entered another. */
void task_leave_syscall(struct task *task);
bool task_ignores_signal(const struct task *task, int signal);

/* remainder.c */

/* At the stop for a signal, or with 0 at an interrupt stop that we caused. */
void remainder_begin(struct task *task, int signal);

/* As a call returns. A signal for the whole process wakes one thread, and another may take it. The
 * first then has no stop for it, so a write that it has cut short is given one. */
void remainder_on_exit(struct task *task);

/* Gives the program its result, with what the second call moved. Returns whether there was one. */
bool remainder_settle(struct task *task, int64_t moved);

/* tamper.c */

/* For a selected call, before it is reported. Returns the signal to send. */
int tamper_on_entry(struct task *task);
void tamper_on_exit(struct task *task);

/* pause.c */

/* At any stop. */
void task_pay_sample(struct task *task);
void engine_advance_freezing(struct engine *engine);

/* debug.c */
void engine_debug_stop(struct engine *engine, struct stop stop);

/* filter.c */
struct error *filter_compile(const struct engine *engine, struct sock_fprog *program) MUST_CHECK;

/* sandbox.c */
void sandbox_on_entry(struct task *task);
void sandbox_on_exec(struct task *task);

/* launch.c */
void launch_on_exit(struct task *task);

/* seize.c */

/* Before the engine runs. Returns 0 or an errno. If an exec replaces the thread meanwhile, this is
 * about the new program's thread instead, and *tid becomes pid. */
int seize_thread(struct engine *engine, pid_t *tid, pid_t pid);

/* refusal.c */

/* Says why a seize failed with this errno. launched_path is NULL for a process given by -p. */
struct error *refusal_explain(pid_t tid, int error, const char *launched_path);

/* Yama writes each attempt that it refuses to the kernel's log. */
bool refusal_may_be_logged(void);

/* support.c */

/* On a child of ours that has been seized and interrupted. Its stop is left to be collected, or on
 * failure it is let go. */
struct error *support_check_on(pid_t child) MUST_CHECK;

/* On a child that is made for it, so that a program is not disturbed for nothing. */
struct error *support_check(void) MUST_CHECK;

/* leave.c */
void engine_advance_leaving(struct engine *engine);

/* Stands in for resuming a task while the engine leaves. */
void task_bring_to_rest(struct task *task, int status, int signal);

#endif
