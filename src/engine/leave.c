/* Ends a trace without the programs noticing.
 *
 * A task that is blocked in a syscall is left alone, since an interrupt could cut its write short.
 * Every other task is parked at an interrupt stop: at a syscall's entry, a detach would make the
 * call fail with EINTR. Then the extension withdraws, and the parked tasks are let go. Tasks that
 * carry our seccomp filter can never be let go, so with those the engine lingers. It also stays
 * to finish a transfer that was blocked inside a bypass, from which a task must be interrupted. */
#include "engine/internal.h"

#include <sys/wait.h>

/* For a task that is stuck in the kernel. */
#define PATIENCE (3 * SECOND)

/* One that we attached to in uninterruptible sleep has had nothing done to it. */
static bool is_out_of_reach(const struct task *task)
{
    struct proc_status status;

    return task->fresh && proc_read_status(task->thread.tid, &status) && status.state == 'D';
}

static bool runs_free(const struct task *task)
{
    return task->engine->ignores_syscalls && !task->interrupted && !task->remainder.active &&
           !task->engine->options.kill_on_exit && !task_needs_tracer(task);
}

static bool is_at_rest(const struct task *task)
{
    if (task->parked || task->exiting || runs_free(task))
        return true;
    if (task->in_syscall)
        return !task->creating && !task->interrupted && !task->untraced.active &&
               !task->remainder.active && !task_call_is_replaced(task);
    return is_out_of_reach(task);
}

/* A sandbox would see the skipped call as number -1, and might kill the task for it. There the
 * call goes ahead, and is restarted if our interrupt breaks it. */
static void put_off_syscall(struct task *task)
{
    struct proc_status status;
    struct registers registers;

    if (!proc_read_status(task->thread.tid, &status) || status.seccomp_filters > 0 ||
        !registers_read(task->thread.tid, &registers))
        return;
    registers_rewind_syscall(&registers);
    registers_write(task->thread.tid, &registers);
    task_restore_clone_flags(task);
    task_set_creating(task, false);
    task->in_syscall = false;
}

void task_bring_to_rest(struct task *task, int status, int signal)
{
    if (stop_event(status) == PTRACE_EVENT_STOP) {
        remainder_settle(task, 0);

        /* A breakpoint's signal must not stay behind. */
        if (engine_changes_programs(task->engine) && task_has_trap_pending(task))
            ptrace_request(PTRACE_SYSCALL, task, 0);
        else
            task->parked = true;
        return;
    }
    if (WSTOPSIG(status) == SYSCALL_STOP && task->in_syscall && !task_call_is_replaced(task))
        put_off_syscall(task);
    if (!task->exiting && !(task_is_vfork_parent(task) && !task->creating))
        task_interrupt(task);
    task->group_stopped = false;
    task_resume(task, signal);
}

static void begin_leaving(struct engine *engine)
{
    struct extension *extension = engine->extension;

    if (engine->bypass)
        engine->bypass->catch_up(engine->bypass);
    map_each(struct task, task, &engine->tasks)
        task_hide(task);
    engine->state = ENGINE_LEAVING;
    engine->freeze_deadline = 0;
    engine->leave_deadline = clock_now() + PATIENCE;
    engine_end_holds(engine, UNTIL_RELEASED);
    if (engine->filtered && !extension)
        return;
    map_each(struct task, task, &engine->tasks) {
        if (task->exiting || task->parked || task_is_vfork_parent(task) || runs_free(task))
            continue;

        /* With kill_on_exit, a task that our exit released would die of it. */
        if (!task->in_syscall || task->remainder.active || engine->options.kill_on_exit ||
            (engine->bypass && engine->bypass->needs_stop(task)) ||
            (extension && extension->needs_stop(task)))
            task_interrupt(task);
    }
}

static bool all_at_rest(const struct engine *engine)
{
    if (engine->filtered && !engine->extension)
        return true;
    if (engine->next_stop < engine->stops.count)
        return false;
    map_each(const struct task, task, &engine->tasks)
        if (!is_at_rest(task))
            return false;
    return engine->strangers.count == 0;
}

static bool must_linger(const struct engine *engine)
{
    if (engine->filtered)
        return engine_has_tracees(engine);

    /* One that is disturbed is between two pieces of its transfer. */
    map_each(const struct task, task, &engine->tasks)
        if (engine->bypass && (task->remainder.active || (task->is_disturbed && !task->exiting)))
            return true;
    return false;
}

static void let_go(struct engine *engine, bool all_quiet)
{
    if (engine->bypass)
        map_each(struct task, task, &engine->tasks)
            engine->bypass->withdraw(task, all_quiet);
    if (engine->extension)
        map_each(struct task, task, &engine->tasks)
            engine->extension->withdraw(task, all_quiet);

    engine->state = ENGINE_LINGERING;
    map_each(struct task, task, &engine->tasks) {
        if (task->parked && engine->bypass && !task->group_stopped)
            remainder_begin(task, 0);
        if (task->parked && (engine->filtered || task->remainder.active))
            task_resume(task, 0);
        else if (task->parked)
            ptrace_request(PTRACE_DETACH, task, 0);
    }
    engine->client->trace_ended(engine->client, must_linger(engine));
}

/* Our own code, on its way to an exec, may be about to install the filter. */
static bool is_launching(const struct engine *engine)
{
    const struct task *task = task_find(engine, engine->program);

    return task && task->before_exec;
}

static bool is_finished(const struct engine *engine)
{
    return engine->shown_count == 0 &&
           !(engine->options.follow_processes && engine_has_tracees(engine));
}

void engine_advance_leaving(struct engine *engine)
{
    if (engine->state == ENGINE_TRACING && is_finished(engine))
        engine->leave_requested = true;
    if (engine->state == ENGINE_TRACING && engine->leave_requested && !is_launching(engine) &&
        (engine->freeze_deadline == 0 || engine->shown_count == 0))
        begin_leaving(engine);

    if (engine->state == ENGINE_LEAVING) {
        bool quiet = all_at_rest(engine);
        if (quiet || clock_now() >= engine->leave_deadline)
            let_go(engine, quiet);
        else
            engine_wake_by(engine, engine->leave_deadline);
    }
    if (engine->state == ENGINE_LINGERING && !must_linger(engine))
        engine->state = ENGINE_DONE;
}
