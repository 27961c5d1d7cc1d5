/* Decides what each stop means. */
#include "engine/internal.h"

#include <sys/wait.h>

enum { LEAVE_STOPPED = -1 };

/* For the stops that are not at a syscall. */
static void locate(struct task *task)
{
    struct registers registers;

    if (!task->engine->options.locations || !registers_read(task->thread.tid, &registers))
        return;
    task->thread.location.pc = registers_pc(&registers);
    if (registers_syscall_number(&registers) >= 0)
        task->thread.location.syscall = (uint64_t)registers_syscall_number(&registers);
}

static void on_death(struct task *task, struct stop stop)
{
    task->thread.location.pc = 0;
    task_end_calls(task, CALL_UNFINISHED);
    task_report(task, (struct event){.kind = EVENT_EXIT,
                                     .cpu_time = stop.user_time + stop.system_time,
                                     .wait_status = stop.status});
    task_free(task);
}

/* A thread that execs takes over the id of its leader, which vanishes without a report.
 * Returns the task that now has that id, and sets *former to the id that it had. */
static struct task *take_over(struct engine *engine, pid_t tid, struct task *leader, pid_t *former)
{
    unsigned long message;
    struct task *caller = NULL;

    if (ptrace(PTRACE_GETEVENTMSG, tid, NULL, &message) == 0)
        caller = task_find(engine, (pid_t)message);
    *former = tid;
    if (!caller || caller == leader)
        return leader;

    bool leader_shown = leader && leader->shown;
    if (leader) {
        task_end_calls(leader, CALL_UNFINISHED);
        task_free(leader);
    }
    if (caller->shown)
        *former = caller->thread.tid;
    map_remove(&engine->tasks, (uint64_t)caller->thread.tid);
    caller->thread.tid = tid;
    map_put(&engine->tasks, (uint64_t)tid, caller);

    /* To a sink, which never saw one of the two, the thread with this id simply goes on. */
    if (leader_shown && !caller->shown) {
        caller->shown = true;
        engine->shown_count++;
    } else if (!leader_shown && caller->shown) {
        task_report(caller, (struct event){.kind = EVENT_START, .start = {START_SIBLING, 1}});
    }
    return caller;
}

static void on_exec(struct task *task, pid_t former_tid)
{
    struct extension *extension = task->engine->extension;
    auto_buffer struct buffer path = {0};
    bool known = task->shown && proc_read_link(task->thread.tid, "exe", &path);
    bool detaches = task->engine->options.detach_on_exec && !task->before_exec;

    task->has_clean_past &= task->before_exec || !task->engine->ignores_syscalls;
    task->before_exec = false;
    task->exiting = false;
    live_source_forget_comm(&task->live);
    task_report(task, (struct event){.kind = EVENT_EXEC,
                                     .exec = {former_tid, known ? buffer_text(&path) : NULL,
                                              task->call_open ? &task->syscall : NULL}});
    if (detaches)
        task_hide(task);
    sandbox_on_exec(task);
    if (task->engine->bypass)
        task->engine->bypass->task_execed(task);
    if (extension)
        extension->task_execed(task);
}

static void on_interrupt_stop(struct task *task, int signal)
{
    bool was_stopped = task->group_stopped, was_finishing = remainder_settle(task, 0);

    task->group_stopped = signal != SIGTRAP;
    task_restore_clone_flags(task);
    task_set_creating(task, false);
    if (task->group_stopped) {
        task_end_suspended_syscall(task);
        restart_on_group_stop(task);
    } else {
        restart_on_signal(task, 0);
    }
    if (!task->group_stopped && (task->fresh || task->is_disturbed || was_finishing))
        remainder_begin(task, 0);
    task->is_disturbed = false;
    if (task->group_stopped && !was_stopped)
        task_report(task, (struct event){.kind = EVENT_STOP, .stop_signal = signal});
    task->fresh = false;
    if (task->engine->bypass)
        task->engine->bypass->task_interrupted(task);
    if (task->engine->extension)
        task->engine->extension->task_interrupted(task);
}

/* Returns the signal to deliver. */
static int on_signal(struct task *task, int signal)
{
    struct extension *extension = task->engine->extension;
    siginfo_t info;

    remainder_settle(task, 0);
    if (extension && extension->claim_signal(task, signal))
        return 0;
    if (!task_read_signal(task, &info) || info.si_signo != signal)
        return signal;
    task->last_signal = (struct taken_signal){signal, clock_now()};
    task_end_suspended_syscall(task);
    restart_on_signal(task, signal);
    remainder_begin(task, signal);
    task_report(task, (struct event){.kind = EVENT_SIGNAL, .signal = &info});
    return signal;
}

static void on_exit_stop(struct task *task)
{
    if (task->creating)
        task_on_creator_killed(task);
    task->exiting = true;
    task->in_syscall = task->group_stopped = false;
    task_end_calls(task, CALL_UNFINISHED);
    task_set_creating(task, false);
}

/* Returns the signal to deliver, or LEAVE_STOPPED. */
static int dispatch(struct task *task, int status, pid_t former_tid)
{
    int event = stop_event(status), signal = WSTOPSIG(status);

    if (event == PTRACE_EVENT_SECCOMP || signal == SYSCALL_STOP)
        return task_on_syscall_stop(task);
    locate(task);
    if (event == PTRACE_EVENT_STOP)
        on_interrupt_stop(task, signal);
    else if (event == PTRACE_EVENT_EXEC)
        on_exec(task, former_tid);
    else if (event == PTRACE_EVENT_EXIT)
        on_exit_stop(task);
    else if (event != 0)
        return task_on_child_event(task, event) ? 0 : LEAVE_STOPPED;
    else
        return on_signal(task, signal);
    return 0;
}

/* A child that was followed only until it could be cleaned of the extension's changes. */
static bool can_release(const struct task *task, int event)
{
    return !task->shown && !task->engine->filtered &&
           (event == PTRACE_EVENT_STOP || event == PTRACE_EVENT_EXEC) && !task_needs_tracer(task);
}

static bool may_go_on(struct task *task, int signal)
{
    const struct engine *engine = task->engine;
    bool is_leaving = engine->state == ENGINE_LEAVING;

    return (engine->freeze_deadline == 0 || task->exiting) &&
           (!engine->bypass || is_leaving || engine->bypass->may_go_on(task, signal)) &&
           (!engine->extension || engine->extension->may_go_on(task, signal, is_leaving));
}

static void go_on(struct task *task, int status, int signal)
{
    bool is_leaving = task->engine->state == ENGINE_LEAVING;

    if (!is_leaving && can_release(task, stop_event(status)))
        task_detach(task);
    else if (!may_go_on(task, signal))
        task->hold = (struct hold){UNTIL_RELEASED, status, signal};
    else if (is_leaving)
        task_bring_to_rest(task, status, signal);
    else
        task_resume(task, signal);
}

void task_release(struct task *task)
{
    if (task->hold.until == 0)
        return;
    task->hold.until = 0;
    go_on(task, task->hold.status, task->hold.signal);
}

/* No task that is held would be detached, so the table stays as it is. */
void engine_end_holds(struct engine *engine, nanoseconds time)
{
    if (engine->options.injections.count == 0 && time != UNTIL_RELEASED)
        return;
    map_each(struct task, task, &engine->tasks) {
        if (task->hold.until <= time)
            task_release(task);
        else if (task->hold.until != UNTIL_RELEASED)
            engine_wake_by(engine, task->hold.until);
    }
}

static void on_stop(struct task *task, struct stop stop, pid_t former_tid, bool is_claimed)
{
    struct engine *engine = task->engine;

    /* Any stop uses up a request for an interrupt stop. One that was made just after an entry stop
     * outlasts that, cuts the call short, and is used up by its exit. */
    bool still_wanted =
        (task->interrupted || task->is_disturbed) && stop_event(stop.status) != PTRACE_EVENT_STOP;
    task->interrupted = task->parked = false;
    task->hold.until = 0;
    task->system_time = stop.system_time;
    engine->handling = task;
    task_pay_sample(task);
    int signal = is_claimed ? 0 : dispatch(task, stop.status, former_tid);

    engine->handling = NULL;
    if (signal == LEAVE_STOPPED)
        return;
    if (still_wanted && engine->state != ENGINE_LEAVING && !task->in_syscall && !task->exiting)
        task_interrupt(task);
    if (task->hold.until == 0) {
        go_on(task, stop.status, signal);
        return;
    }
    task->hold = (struct hold){task->hold.until, stop.status, signal};
    engine_wake_by(engine, task->hold.until);
}

void engine_handle_stop(struct engine *engine, struct stop stop)
{
    struct task *task = task_find(engine, stop.tid);
    pid_t former_tid = stop.tid;

    if (engine->client->debug && engine->state == ENGINE_TRACING)
        engine_debug_stop(engine, stop);
    if (!WIFSTOPPED(stop.status) && stop.tid == engine->program) {
        engine->program = 0;
        engine->client->program_ended(engine->client, stop.status);
    }
    if (stop_event(stop.status) == PTRACE_EVENT_EXEC)
        task = take_over(engine, stop.tid, task, &former_tid);
    if (!task) {
        engine_hold_stranger(engine, stop);
        return;
    }

    enum stop_verdict verdict =
        engine->bypass ? engine->bypass->task_stopped(task, stop.status) : STOP_ORDINARY;
    if (!WIFSTOPPED(stop.status))
        on_death(task, stop);
    else if (verdict != STOP_PUT_OFF)
        on_stop(task, stop, former_tid, verdict == STOP_CLAIMED);
}
