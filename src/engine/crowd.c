/* Collects stops when there are very many tasks.
 *
 * A wait for any child walks the kernel's whole list of tracees, where a wait for one goes straight
 * to it. So after each such walk comes a respite, in proportion to its length, in which only likely
 * tasks are asked: the one that SIGCHLD names, and, since those signals merge, the latest to have
 * stopped or been woken. A stop that this misses is found by the next walk. */
#include "engine/internal.h"

#include "base/text.h"

#include <linux/futex.h>
#include <malloc.h>
#include <sys/wait.h>

#define RESPITE_FOR_A_TASK MICROSECOND

/* Before Linux 5.14, a wait for one task walks the list too. */
#define SLOW_ASKING (10 * MICROSECOND)

void crowd_note_task(struct crowd *crowd, pid_t tid)
{
    for (size_t i = 0; i < COUNT_OF(crowd->latest); i++)
        if (crowd->latest[i] == tid)
            return;
    crowd->latest[crowd->noted++ % COUNT_OF(crowd->latest)] = tid;
}

/* A thread that is woken stops just as its waker does, so their signals are apt to merge. */
void crowd_note_syscall(const struct task *task)
{
    struct engine *engine = task->engine;
    struct map *waiters = &engine->crowd.waiters;
    const struct call *call = &task->syscall;

    if (!engine_is_crowded(engine) || !starts_with(call->name, "futex"))
        return;

    int operation = (int)call->registers[1] & FUTEX_CMD_MASK;
    if (waiters->count > 2 * engine->tasks.count)
        map_free(waiters); /* most are long over */
    if (operation == FUTEX_WAIT || operation == FUTEX_WAIT_BITSET) {
        map_put(waiters, call->registers[0], (void *)(uintptr_t)task->thread.tid);
        return;
    }

    pid_t waiter = (pid_t)(uintptr_t)map_get(waiters, call->registers[0]);
    if (waiter != 0)
        crowd_note_task(&engine->crowd, waiter);
}

bool crowd_collect_likely(struct engine *engine)
{
    const struct crowd *crowd = &engine->crowd;
    nanoseconds respite = crowd->next_walk - clock_now();

    if (respite <= 0 || engine->state != ENGINE_TRACING || engine->freeze_deadline != 0)
        return false;

    nanoseconds pause = engine->bypass ? engine->bypass->catch_up(engine->bypass) : NO_HURRY;
    pid_t named = await_child_signal(MIN(respite, pause));
    if (named <= 0)
        return true;
    engine_collect(engine, named, WNOHANG);
    for (size_t i = 0; i < COUNT_OF(crowd->latest); i++)
        if (crowd->latest[i] != 0 && crowd->latest[i] != named)
            engine_collect(engine, crowd->latest[i], WNOHANG);
    return true;
}

static nanoseconds cpu_time(void)
{
    return clock_read(CLOCK_THREAD_CPUTIME_ID);
}

/* Each walk finds one stop. Once they have cost as much as asking every task would, we do that. */
void crowd_collect_rest(struct engine *engine)
{
    struct crowd *crowd = &engine->crowd;
    nanoseconds count = (nanoseconds)engine->tasks.count, began = cpu_time();

    while (engine_collect(engine, -1, WNOHANG) > 0) {
        nanoseconds now = cpu_time();

        if (now - began < count * crowd->asking_time)
            continue;
        map_each(const struct task, task, &engine->tasks)
            engine_collect(engine, task->thread.tid, WNOHANG);
        crowd->asking_time = (cpu_time() - now) / count;
        break;
    }

    /* With more tasks astir than are remembered, most would be missed. */
    if (engine->stops.count <= COUNT_OF(crowd->latest) && crowd->asking_time < SLOW_ASKING)
        crowd->next_walk = clock_now() + count * RESPITE_FOR_A_TASK;
}

/* The allocator would otherwise keep the memory of all those tasks. */
void crowd_disperse(struct crowd *crowd)
{
    map_free(&crowd->waiters);
    *crowd = (struct crowd){0};
    malloc_trim(0);
}
