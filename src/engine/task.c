/* The table of tasks, and the requests that every part of the engine makes of one. */
#include "engine/internal.h"

struct task *task_find(const struct engine *engine, pid_t tid)
{
    return map_get(&engine->tasks, (uint64_t)tid);
}

struct task *task_new(struct engine *engine, pid_t tid, pid_t pid)
{
    struct task *task = NEW(struct task);

    task->thread = (struct thread){.tid = tid, .pid = pid, .source = &task->live.source};
    live_source_init(&task->live, &task->thread);
    task->engine = engine;
    task->fresh = true;
    map_put(&engine->tasks, (uint64_t)tid, task);
    return task;
}

static void deliver(struct task *task, struct event *event)
{
    event->thread = &task->thread;
    task->engine->latest_event = event->time;
    task->engine->client->handle(task->engine->client, event);
}

void task_report(struct task *task, struct event event)
{
    if (!task->shown)
        return;
    event.time = event.time ?: task_now(task);
    deliver(task, &event);
}

void task_report_call(struct task *task, enum event_kind kind, struct call *call)
{
    nanoseconds time = kind == EVENT_CALL_BEGIN ? call->began : call->ended;

    if (task->shown)
        deliver(task, &(struct event){.kind = kind, .time = time, .call = call});
}

void task_replay_at(struct task *task, nanoseconds time)
{
    task->replay_time = time ? MAX(time, task->engine->latest_event) : 0;
}

void task_announce(struct task *task, struct task_origin origin)
{
    struct engine *engine = task->engine;

    if (engine->bypass)
        engine->bypass->task_started(engine->bypass, task, origin);
    if (engine->extension)
        engine->extension->task_started(engine->extension, task, origin);
}

void task_show(struct task *task, struct task_origin origin, size_t threads)
{
    pid_t creator = origin.creator ? origin.creator->thread.tid : 0;

    task->shown = true;
    task->engine->shown_count++;
    task_report(task,
                (struct event){.kind = EVENT_START,
                               .start = {origin.cause, threads, creator, origin.clone_flags}});
}

void task_end_calls(struct task *task, enum call_state state)
{
    if (task->call_open) {
        task->call_open = false;
        task->syscall.state = state;
        task->syscall.ended = clock_now();
        task_report(task, (struct event){.kind = EVENT_CALL_END, .call = &task->syscall});
    }
    if (task->engine->extension)
        task->engine->extension->end_calls(task, state);
}

void task_hide(struct task *task)
{
    task_end_calls(task, CALL_DETACHED);
    task_report(task, (struct event){.kind = EVENT_DETACH});
    task->engine->shown_count -= task->shown;
    task->shown = false;
}

void task_free(struct task *task)
{
    struct engine *engine = task->engine;

    if (engine->bypass)
        engine->bypass->task_ended(task);
    if (engine->extension)
        engine->extension->task_ended(task);
    task_set_creating(task, false);
    engine->shown_count -= task->shown;
    map_remove(&engine->tasks, (uint64_t)task->thread.tid);
    map_free(&task->tampering.counts);
    free(task);
}

void task_set_creating(struct task *task, bool creating)
{
    task->engine->creating_count += (size_t)creating - (size_t)task->creating;
    task->creating = creating;
}

void task_interrupt(struct task *task)
{
    task->interrupted = true;
    ptrace_request(PTRACE_INTERRUPT, task, 0);
}

bool task_read_signal(const struct task *task, siginfo_t *signal)
{
    return ptrace_request(PTRACE_GETSIGINFO, task, (uintptr_t)signal) == 0;
}

bool task_was_killed(const struct task *task)
{
    siginfo_t stop;

    return !task_read_signal(task, &stop) || stop.si_code >> 8 == PTRACE_EVENT_EXIT;
}

bool task_has_pending(const struct task *task, uint64_t signals)
{
    enum { SIGNALS_AT_ONCE = 32 };
    struct __ptrace_peeksiginfo_args range = {.nr = SIGNALS_AT_ONCE};
    siginfo_t pending[SIGNALS_AT_ONCE];
    uint64_t blocked = 0;
    long count;

    ptrace(PTRACE_GETSIGMASK, task->thread.tid, sizeof blocked, &blocked);
    signals &= ~blocked;
    if (signals == 0)
        return false;
    while ((count = ptrace(PTRACE_PEEKSIGINFO, task->thread.tid, &range, pending)) > 0) {
        for (long i = 0; i < count; i++)
            if (signals & signal_bit(pending[i].si_signo))
                return true;
        range.off += (uint64_t)count;
    }
    return false;
}

bool task_needs_tracer(const struct task *task)
{
    const struct engine *engine = task->engine;

    return (engine->bypass && engine->bypass->needs_tracer(task)) ||
           (engine->extension && engine->extension->needs_tracer(task));
}

static bool is_in_the_middle(const struct task *task)
{
    return task->in_syscall || task->call_open || task->before_exec || task->restart.active ||
           task->remainder.active || task->has_left_syscall;
}

static bool runs_without_stops(struct task *task, int signal)
{
    const struct engine *engine = task->engine;
    bool is_tracing = engine->state == ENGINE_TRACING;

    if (is_in_the_middle(task))
        return false;
    if (engine->bypass)
        return is_tracing ? signal == 0 && !task->interrupted && !task->exiting &&
                                engine->bypass->take(task)
                          : engine->state == ENGINE_LINGERING;
    return (engine->filtered || engine->ignores_syscalls) && !(task->own_filter && is_tracing);
}

/* A request can fail at any time because the task was killed. Its death is reported later. */
void task_resume(struct task *task, int signal)
{
    task->parked = false;
    if (task->group_stopped) {
        ptrace_request(PTRACE_LISTEN, task, 0);
        return;
    }
    task->engine->expects_stop = !runs_without_stops(task, signal);
    ptrace_request(task->engine->expects_stop ? PTRACE_SYSCALL : PTRACE_CONT, task,
                   (uintptr_t)signal);
}

/* One that was killed meanwhile stays, since its parent cannot reap it until we have. */
void task_detach(struct task *task)
{
    if (ptrace_request(PTRACE_DETACH, task, 0) == 0)
        task_free(task);
}

unsigned engine_ptrace_options(const struct engine *engine)
{
    unsigned options = PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEEXEC | PTRACE_O_TRACEEXIT;

    if (engine->options.kill_on_exit)
        options |= PTRACE_O_EXITKILL;
    if (engine->filtered)
        options |= PTRACE_O_TRACESECCOMP;
    if (engine->filtered || engine_changes_programs(engine) || engine->options.follow_threads)
        options |= PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK;
    return options;
}

bool task_event_message(const struct task *task, int event, unsigned long *message)
{
    siginfo_t stop;

    /* SIGKILL moves a task on to its exit stop, which has a message of its own. */
    return ptrace_request(PTRACE_GETEVENTMSG, task, (uintptr_t)message) == 0 &&
           task_read_signal(task, &stop) && stop.si_code >> 8 == event;
}
