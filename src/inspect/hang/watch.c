#include "inspect/hang/watch.h"

#include "proc/activity.h"
#include "proc/procfs.h"

struct watched {
    pid_t tid;
    struct proc_activity before, after; /* no state after, if it has gone */
    nanoseconds began, ended;
    struct proc_syscall entry; /* no pc unless it was asleep at the end */
    struct buffer kernel_function;
};

static void begin_watching(struct watch *watch, pid_t tid)
{
    struct watched *watched = NEW(struct watched);

    watched->tid = tid;
    watched->began = clock_now();
    if (proc_read_activity(tid, &watched->before))
        map_put(&watch->threads, (uint64_t)tid, watched);
    else
        free(watched);
}

/* The counters are read last, so that they vouch for the rest. */
static void end_watching(struct watched *watched)
{
    if (proc_read_syscall(watched->tid, &watched->entry))
        proc_read(watched->tid, "wchan", &watched->kernel_function);
    watched->ended = clock_now();
    if (!proc_read_activity(watched->tid, &watched->after))
        watched->after.state = 0;
}

struct watch watch_processes(const struct survey *survey)
{
    struct watch watch = {0};

    vector_each(process, &survey->processes) {
        pid_list threads = proc_threads((*process)->pid);
        vector_each(tid, &threads)
            begin_watching(&watch, *tid);
        vector_free(&threads);
    }
    clock_sleep(WATCH_TIME);
    map_each(struct watched, watched, &watch.threads)
        end_watching(watched);
    return watch;
}

void watch_free(struct watch *watch)
{
    map_each(struct watched, watched, &watch->threads) {
        buffer_free(&watched->kernel_function);
        free(watched);
    }
    map_free(&watch->threads);
}

static nanoseconds cpu_time_used(const struct watched *watched)
{
    return watched->after.user_time - watched->before.user_time + watched->after.system_time -
           watched->before.system_time;
}

static bool is_where_it_was(const struct watched *watched, const struct snapshot_thread *shot)
{
    const struct abi *abi = shot->syscall.abi;

    if (watched->entry.number < 0 || !abi)
        return watched->entry.number < 0;
    for (size_t i = 0; i < SYSCALL_ARGUMENTS; i++)
        if (extend(watched->entry.arguments[i] ^ shot->syscall.arguments[i], abi->word_size, false))
            return false;
    return true;
}

static enum condition condition_of(const struct watched *watched,
                                   const struct snapshot_thread *shot)
{
    char state = watched->after.state;

    if (state == 'T')
        return CONDITION_STOPPED;
    if (state != watched->before.state || watched->after.sleeps != watched->before.sleeps)
        return CONDITION_ACTIVE;
    if (state == 'R')
        return cpu_time_used(watched) > 0 ? CONDITION_SPINNING : CONDITION_ACTIVE;
    if (state == 't')
        return CONDITION_STOPPED;
    if (state == 'D')
        return CONDITION_UNINTERRUPTIBLE;
    return is_where_it_was(watched, shot) ? CONDITION_BLOCKED : CONDITION_ACTIVE;
}

void watch_judge(const struct watch *watch, struct surveyed_thread *thread)
{
    struct watched *watched = map_get(&watch->threads, (uint64_t)thread->shot->tid);
    struct proc_status status;

    thread->condition = CONDITION_ACTIVE;
    if (!watched || !watched->after.state)
        return;
    thread->condition = condition_of(watched, thread->shot);
    thread->cpu_percent =
        (unsigned)MIN(100, 100 * cpu_time_used(watched) / (watched->ended - watched->began));
    if (thread->condition == CONDITION_STOPPED && watched->after.state == 't' &&
        proc_read_status(watched->tid, &status) && status.tracer &&
        proc_read_status(status.tracer, &status))
        thread->tracer = party_of_process(status.pid);

    /* The kernel writes 0 for a name that it does not have. */
    if (thread->condition != CONDITION_ACTIVE && watched->kernel_function.length > 1)
        thread->kernel_function = xstrdup(buffer_text(&watched->kernel_function));
}
