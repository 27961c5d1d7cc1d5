/* Takes part in each task's life, and keeps track of which address space it is in. */
#include "fast/state.h"

#include <linux/sched.h>

static struct host *host_of_sibling(const struct fast *fast, const struct task *task)
{
    map_each(const struct runner, other, &fast->runners)
        if (other->task->thread.pid == task->thread.pid && !other->task->exiting)
            return other->host;
    return NULL;
}

static struct host *choose_host(struct fast *fast, const struct task *task,
                                struct task_origin origin)
{
    struct host *parent = origin.creator ? runner_of(origin.creator)->host : NULL;
    struct host *sibling = origin.creator ? NULL : host_of_sibling(fast, task);

    if (sibling || (origin.creator && (origin.clone_flags & CLONE_VM)))
        return host_share(sibling ?: parent);
    if (origin.cause != START_CREATED)
        return task->shown ? host_new(fast, task) : NULL;

    struct host *host = host_new(fast, task);
    parent = origin.creator ? parent : fast->orphan_origin;
    if (parent)
        host_disown(host, parent);
    if (!task->shown)
        host->state = HOST_UNWANTED;
    return host;
}

/* Takes over a reference to the host, which may be NULL. */
static void join_host(struct runner *runner, struct host *host)
{
    runner->host = host;
    if (!host)
        return;
    runner->index = host->runners.count;
    vector_push(&host->runners, runner);
}

static void task_started(struct bypass *bypass, struct task *task, struct task_origin origin)
{
    struct fast *fast = CONTAINER_OF(bypass, struct fast, bypass);
    struct runner *runner = NEW(struct runner);

    *runner = (struct runner){.fast = fast, .task = task};
    join_host(runner, choose_host(fast, task, origin));
    runner->owes_ignoring = origin.creator && ignoring_is_inherited(runner_of(origin.creator)->host,
                                                                    origin.clone_flags);
    runner->has_counter = origin.creator && runner_of(origin.creator)->has_counter;
    task->bypass_state = runner;
    map_put(&fast->runners, (uintptr_t)runner, runner);
}

static void leave_host(struct runner *runner)
{
    struct host *host = runner->host;

    if (!host)
        return;
    if (runner->is_bound)
        binding_end(runner, NULL);
    binding_end_recall(runner);
    if (runner->is_writer)
        rings_drain(runner->fast, runner);
    install_release_lane(runner);
    if (host->runners.count == 1)
        probes_set_shortcut(runner->task, NULL);
    host->runners.items[runner->index] = host->runners.items[--host->runners.count];
    host->runners.items[runner->index]->index = runner->index;
    host_release(host);
    *runner = (struct runner){.fast = runner->fast, .task = runner->task};
}

static void task_interrupted(struct task *task)
{
    struct runner *runner = runner_of(task);
    struct host *host = runner->host;

    if (runner->owes_ignoring)
        ignoring_restore(task);
    runner->owes_ignoring = false;
    if (host && host->has_leftovers) {
        areas_unmap(host, task);
        host->has_leftovers = false;
    }
    if (host && host->state == HOST_UNWANTED)
        leave_host(runner);
    else if (host && !task->group_stopped)
        install_runner(runner);
    if (runner->place.lane)
        binding_check_counter(runner);
}

static void task_execed(struct task *task)
{
    struct runner *runner = runner_of(task);
    bool inherits = ignoring_is_inherited(runner->host, 0) && runner->host->pid == task->thread.pid;

    leave_host(runner);
    runner->owes_ignoring = inherits;
    if (inherits)
        task_interrupt(task);
    if (task->shown)
        join_host(runner, host_new(runner->fast, task));
}

static void task_ended(struct task *task)
{
    struct runner *runner = runner_of(task);

    leave_host(runner);
    map_remove(&runner->fast->runners, (uintptr_t)runner);
    free(runner);
}

static void syscall_returned(struct task *task)
{
    if (runner_of(task)->host)
        binding_on_syscall(runner_of(task));
}

static bool needs_tracer(const struct task *task)
{
    return runner_of(task)->host || runner_of(task)->owes_ignoring;
}

static bool needs_stop(struct task *task)
{
    struct host *host = runner_of(task)->host;

    if (!host || host->areas.count == 0 || host->bound > 0 || host->has_volunteer)
        return false;
    return host->has_volunteer = true;
}

/* A thread that could not be stopped may still be in the agent, which then stays, idle. */
static void withdraw(struct task *task, bool all_quiet)
{
    struct runner *runner = runner_of(task);
    struct host *host = runner->host;

    if (!host)
        return;
    host->state = HOST_UNFIT;
    vector_each(detour, &host->detours)
        if (all_quiet || (*detour)->hook)
            detour_remove(host, *detour);
    if (!task->parked || host->bound > 0)
        return;
    if (host->ignores_sigsys && host->pid == task->thread.pid) {
        ignoring_restore(task);
        host->ignores_sigsys = false;
    }
    if (all_quiet)
        areas_unmap(host, task);
}

struct error *fast_new(const struct fast_options *options, struct bypass **bypass)
{
    const char *obstacle = agent_obstacle();

    *bypass = NULL;
    if (obstacle)
        return error_new("%s", obstacle);

    struct fast *fast = NEW(struct fast);
    fast->bypass = (struct bypass){
        .task_started = task_started,
        .task_interrupted = task_interrupted,
        .task_execed = task_execed,
        .task_ended = task_ended,
        .may_go_on = binding_may_go_on,
        .needs_tracer = needs_tracer,
        .needs_stop = needs_stop,
        .withdraw = withdraw,
        .catch_up = rings_catch_up,
        .task_stopped = stops_on_stop,
        .syscall_returned = syscall_returned,
        .take = binding_take,
    };
    fast->options = *options;
    rings_init(fast);
    *bypass = &fast->bypass;
    return NULL;
}

void fast_free(struct bypass *bypass)
{
    struct fast *fast = CONTAINER_OF(bypass, struct fast, bypass);

    host_release(fast->orphan_origin);
    treatment_free(fast);
    map_free(&fast->runners);
    vector_free(&fast->dormant);
    vector_free(&fast->writers);
    vector_free(&fast->queue);
    free(fast);
}

struct fast_counts fast_count(const struct bypass *bypass)
{
    const struct fast *fast = CONTAINER_OF(bypass, const struct fast, bypass);
    struct fast_counts counts = fast->counts;

    map_each(const struct runner, runner, &fast->runners)
        if (runner->place.lane)
            counts.passed += runner->place.lane->passed;
    return counts;
}
