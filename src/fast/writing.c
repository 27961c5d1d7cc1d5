/* Decides when a jump can be written or removed while other threads run.
 *
 * A breakpoint guards it meanwhile. Meeting that resets the action for SIGTRAP if the signal is
 * blocked or ignored, a sigaction can make it so, and a fork would copy half a jump. */
#include "fast/state.h"

/* A thread that has not stopped by then is in the kernel, or waits for a CPU. */
#define PATIENCE (100 * MILLISECOND)
#define GLANCE_INTERVAL (50 * MICROSECOND)

static bool could_be_running(const struct task *task)
{
    return !task->in_syscall && !task->exiting && !task->parked && task->hold.until == 0;
}

static bool is_in_harmful_call(const struct task *task)
{
    return task->creating || (task->in_syscall && strstr(task->syscall.name, "sigaction"));
}

/* Only the mask of a bound thread is known beforehand. */
static bool can_bear_breakpoint(const struct runner *runner, const struct proc_status *process)
{
    uint64_t trap = signal_bit(SIGTRAP);
    struct proc_status status;

    if (!could_be_running(runner->task))
        return true;
    if (process->ignored & trap)
        return false;
    if (runner->is_bound)
        return !(runner->blocked & process->caught & trap);
    return !runner->task->interrupted && proc_read_status(runner->task->thread.tid, &status) &&
           !(status.blocked & trap);
}

bool writing_is_safe(const struct runner *writer)
{
    struct proc_status process;

    if (writer->host->references == 1)
        return true;
    if (!proc_read_status(writer->task->thread.tid, &process))
        return false;
    vector_each(other, &writer->host->runners)
        if (*other != writer &&
            (is_in_harmful_call((*other)->task) || !can_bear_breakpoint(*other, &process)))
            return false;
    return true;
}

static bool is_stopped(const struct task *task)
{
    struct proc_status status;

    return !proc_read_status(task->thread.tid, &status) || strchr("tTZX", status.state);
}

/* The stop is left for the engine to collect. */
static void await_stop(const struct task *task, nanoseconds deadline)
{
    while (!is_stopped(task) && clock_now() < deadline)
        nanosleep(&(struct timespec){.tv_nsec = GLANCE_INTERVAL}, NULL);
}

static void stop_the_vulnerable(const struct host *host)
{
    VECTOR(struct task *) stopping = {0};
    struct proc_status process;

    if (!proc_read_status(host->pid, &process))
        return;
    vector_each(each, &host->runners) {
        struct task *task = (*each)->task;
        if (!can_bear_breakpoint(*each, &process) && !is_stopped(task)) {
            task_disturb(task);
            vector_push(&stopping, task);
        }
    }

    nanoseconds deadline = clock_now() + PATIENCE;
    vector_each(task, &stopping)
        await_stop(*task, deadline);
    vector_free(&stopping);
}

void writing_remove_now(struct host *host, struct detour *detour)
{
    if (host->references > 1 && detour->is_applied &&
        detour->jump.length > arch_breakpoint.length) {
        nanoseconds deadline = clock_now() + PATIENCE;

        vector_each(each, &host->runners)
            if (is_in_harmful_call((*each)->task))
                await_stop((*each)->task, deadline);

        /* A hook becomes a breakpoint of the probes again, and they repair what those do. */
        if (!detour->hook)
            stop_the_vulnerable(host);
    }
    detour_remove(host, detour);
}
