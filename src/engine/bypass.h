/* How a task can run without syscall stops, while its calls are recorded by other means.
 *
 * Whenever a task stops, the bypass first reports what has been recorded, and puts the task back
 * as it would be with no bypass. So nothing else in the engine, and no extension, need know. */
#ifndef ENGINE_BYPASS_H
#define ENGINE_BYPASS_H

#include "engine/task.h"

/* The signal in the wait status of a stop at a syscall. */
enum { SYSCALL_STOP = SIGTRAP | 0x80 };

enum stop_verdict {
    STOP_ORDINARY,
    STOP_CLAIMED, /* it is a signal that the bypass caused, and is not to be delivered */
    STOP_PUT_OFF, /* the task has been resumed, and will stop again at once */
};

#define NO_HURRY INT64_MAX

/* Those that an extension has too mean the same, and come before the extension's. */
struct bypass {
    void (*task_started)(struct bypass *bypass, struct task *task, struct task_origin origin);
    void (*task_interrupted)(struct task *task);
    void (*task_execed)(struct task *task);
    void (*task_ended)(struct task *task);
    bool (*may_go_on)(struct task *task, int signal);
    bool (*needs_tracer)(const struct task *task);
    bool (*needs_stop)(struct task *task);
    void (*withdraw)(struct task *task, bool all_quiet);

    /* Reports all that has been recorded. Returns how soon to call again, or NO_HURRY. */
    nanoseconds (*catch_up)(struct bypass *bypass);

    /* At each stop, and at the task's death. */
    enum stop_verdict (*task_stopped)(struct task *task, int status);
    void (*syscall_returned)(struct task *task);

    /* Offered a task that is about to be resumed, and that the engine has no need to see again.
     * Returns whether it is to run without syscall stops. */
    bool (*take)(struct task *task);
};

/* Before any task is started. */
void engine_set_bypass(struct engine *engine, struct bypass *bypass);

/* The events that follow are of this past moment, while the task runs on; 0 ends that. */
void task_replay_at(struct task *task, nanoseconds time);

struct syscall_entry {
    const struct abi *abi;
    uint64_t number;
    const uint64_t *arguments;
    remote_addr stack_pointer, return_address;
};

/* Report a syscall that has no stops. */
void task_begin_syscall(struct task *task, const struct syscall_entry *entry);
void task_end_syscall(struct task *task, int64_t result);

/* At a signal or interrupt stop: does what the exit stop would have, had there been one. */
void task_return_from_syscall(struct task *task, const struct registers *registers);

/* Whether the engine has work of its own to do at this call. */
bool engine_must_see(const struct engine *engine, const struct abi *abi,
                     const struct call_desc *desc);

/* Whether the task has a seccomp filter besides those that we run under too. */
bool task_is_sandboxed(const struct task *task, const struct proc_status *status);

/* Like task_interrupt; and a call that this interrupts goes on as if it had not been. */
void task_disturb(struct task *task);

#endif
