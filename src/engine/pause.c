/* Stops tasks for the client to look at: one, or all at once. */
#include "engine/internal.h"

/* For a task that is stuck in the kernel. */
#define PATIENCE (500 * MILLISECOND)
#define RECHECK (10 * MILLISECOND)

static bool is_stopped(const struct task *task)
{
    return task->hold.until != 0 || task == task->engine->handling;
}

void task_disturb(struct task *task)
{
    task->is_disturbed = true;
    if (!task->interrupted)
        task_interrupt(task);
}

void engine_sample(struct engine *engine, pid_t tid)
{
    struct task *task = task_find(engine, tid);

    if (!task || task->exiting || task->before_exec || engine->state != ENGINE_TRACING)
        return;
    task->owes_sample = true;
    task_disturb(task);
}

void task_pay_sample(struct task *task)
{
    if (!task->owes_sample)
        return;
    task->owes_sample = false;
    task_report(task, (struct event){.kind = EVENT_SAMPLE,
                                     .call = task->in_syscall ? &task->syscall : NULL});
}

void engine_freeze(struct engine *engine)
{
    if (engine->freeze_deadline != 0 || engine->state != ENGINE_TRACING)
        return;
    engine->freeze_deadline = clock_now() + PATIENCE;
    map_each(struct task, task, &engine->tasks)
        if (!is_stopped(task) && !task->exiting)
            task_disturb(task);
}

static bool all_frozen(const struct engine *engine)
{
    map_each(const struct task, task, &engine->tasks)
        if (!is_stopped(task) && !task->exiting && !task_is_vfork_parent(task))
            return false;
    return true;
}

static void thaw(struct engine *engine)
{
    pid_list frozen = {0};

    map_each(const struct task, task, &engine->tasks)
        if (task->hold.until == UNTIL_RELEASED)
            vector_push(&frozen, task->thread.tid);
    vector_each(tid, &frozen) {
        struct task *task = task_find(engine, *tid);
        if (task)
            task_release(task);
    }
    vector_free(&frozen);
}

void engine_advance_freezing(struct engine *engine)
{
    VECTOR(const struct thread *) threads = {0};

    if (engine->freeze_deadline == 0 || engine->next_stop < engine->stops.count)
        return;
    if (!all_frozen(engine) && clock_now() < engine->freeze_deadline) {
        engine_wake_by(engine, clock_now() + RECHECK);
        return;
    }
    map_each(const struct task, task, &engine->tasks)
        if (task->shown && is_stopped(task))
            vector_push(&threads, &task->thread);
    engine->client->frozen(engine->client, threads.items, threads.count);
    vector_free(&threads);
    engine->freeze_deadline = 0;
    if (!engine->leave_requested)
        thaw(engine);
}
