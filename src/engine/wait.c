/* Collects stops from the kernel. */
#include "engine/internal.h"

#include <errno.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/wait.h>

#define POLL_TIME (50 * MICROSECOND)

enum { MAX_POLL_BACKOFF = 4096 };

struct stop *engine_queued_stop(const struct engine *engine, pid_t tid)
{
    size_t place = (size_t)map_get(&engine->queued, (uint64_t)tid);

    return place ? &engine->stops.items[place - 1] : NULL;
}

void engine_queue_stop(struct engine *engine, struct stop stop)
{
    struct stop *earlier = engine_queued_stop(engine, stop.tid);

    /* A thread that reports again was killed at its last stop, or replaced by an exec. */
    if (earlier && WIFSTOPPED(earlier->status))
        earlier->tid = 0;
    vector_push(&engine->stops, stop);
    map_put(&engine->queued, (uint64_t)stop.tid, (void *)engine->stops.count);
}

static pid_t collect(struct engine *engine, pid_t tid, int flags, bool measures)
{
    struct rusage usage = {0};
    struct stop stop = {0};

    stop.tid = wait4(tid, &stop.status, __WALL | flags, measures ? &usage : NULL);
    if (stop.tid > 0) {
        stop.system_time = usage.ru_stime.tv_sec * SECOND + usage.ru_stime.tv_usec * MICROSECOND;
        stop.user_time = usage.ru_utime.tv_sec * SECOND + usage.ru_utime.tv_usec * MICROSECOND;
        engine_queue_stop(engine, stop);
    }
    return stop.tid;
}

/* To measure any task, the kernel adds up all threads of its process. So in a crowd we look first
 * whether it is a process that has ended. */
pid_t engine_collect(struct engine *engine, pid_t tid, int flags)
{
    const struct engine_options *options = &engine->options;
    siginfo_t next = {0};

    if (options->system_time || !options->cpu_time || !engine_is_crowded(engine))
        return collect(engine, tid, flags, options->system_time || options->cpu_time);
    if (waitid(tid < 0 ? P_ALL : P_PID, (id_t)tid, &next, WEXITED | WNOWAIT | __WALL | flags) != 0)
        return -1;
    if (next.si_pid == 0)
        return 0;

    const struct task *task = task_find(engine, next.si_pid);
    bool is_process = !task || task->thread.pid == next.si_pid;
    return collect(engine, next.si_pid, WNOHANG, is_process && next.si_code != CLD_TRAPPED);
}

/* Going to sleep and being woken costs about as much as the rest of a stop, and a busy program
 * stops again within microseconds. It may need our CPU for that, hence the yield. Polling does not
 * pay when the program is idle or other work takes the CPU, so each time that it runs over, more
 * waits go without. Returns 0 if the caller should sleep. */
static pid_t poll_briefly(struct engine *engine)
{
    if (engine->waits_before_poll > 0) {
        engine->waits_before_poll--;
        return 0;
    }

    nanoseconds start = clock_now(), spent = 0;
    pid_t tid = 0;
    while (spent < POLL_TIME && (tid = engine_collect(engine, -1, WNOHANG)) == 0) {
        sched_yield();
        spent = clock_now() - start;
    }
    if (spent < POLL_TIME) {
        engine->poll_backoff -= engine->poll_backoff / 8 + (engine->poll_backoff > 0);
        return tid;
    }
    engine->poll_backoff =
        MIN(2 * engine->poll_backoff + (unsigned)(spent / POLL_TIME), MAX_POLL_BACKOFF);
    engine->waits_before_poll = engine->poll_backoff;
    return 0;
}

/* Tasks can vanish without a report, as when a thread that we do not trace execs. */
static void forget_vanished(struct engine *engine)
{
    map_drain(struct task, task, &engine->tasks) {
        task_hide(task);
        task_free(task);
    }
    engine->strangers.count = 0;
}

/* Every stop sends a SIGCHLD, which is blocked. */
pid_t await_child_signal(nanoseconds patience)
{
    struct timespec timeout = timespec_of(patience);
    siginfo_t signal;
    sigset_t child;

    sigemptyset(&child);
    sigaddset(&child, SIGCHLD);
    return sigtimedwait(&child, &signal, &timeout) > 0 ? signal.si_pid : 0;
}

static bool is_zombie(pid_t tid)
{
    struct proc_status status;

    return !proc_read_status(tid, &status) || status.state == 'Z';
}

/* A dead leader reports only after its other threads, which may be waiting for us. One of those may
 * exec and take its id: while that stop is not collected, the kernel refuses requests that were
 * meant for the leader. */
bool task_await_stop(const struct task *task, int *status)
{
    pid_t tid = task->thread.tid;

    for (unsigned looks = 0; tid == task->thread.pid; looks++) {
        siginfo_t next = {0};

        if (waitid(P_PID, (id_t)tid, &next, WEXITED | WNOHANG | WNOWAIT | __WALL) != 0 ||
            next.si_status >> 8 == PTRACE_EVENT_EXEC)
            return false;
        if (next.si_pid != 0)
            break;
        if (looks > 1 && is_zombie(tid))
            return false;
        await_child_signal(MILLISECOND);
    }
    return TEMP_FAILURE_RETRY(waitpid(tid, status, __WALL)) > 0;
}

/* With a bypass there is work between stops, so this may return 0. */
static pid_t await_stop(struct engine *engine)
{
    struct bypass *bypass = engine->bypass;
    pid_t tid = !bypass || engine->expects_stop ? poll_briefly(engine) : 0;

    if (tid != 0)
        return tid;
    engine->expects_stop = false;

    nanoseconds pause = bypass ? bypass->catch_up(bypass) : NO_HURRY;
    bool has_request = engine->state == ENGINE_TRACING && engine->leave_requested;
    tid = engine_collect(engine, -1, pause == NO_HURRY && !(bypass && has_request) ? 0 : WNOHANG);
    if (tid == 0 && pause > POLL_TIME && !has_request)
        await_child_signal(pause);
    else if (tid == 0)
        sched_yield();
    return tid;
}

static void collect_batch(struct engine *engine)
{
    if (engine->crowd.noted > 0 && engine->tasks.count < CROWD / 8)
        crowd_disperse(&engine->crowd);
    if (engine_is_crowded(engine) && crowd_collect_likely(engine))
        return;

    pid_t tid = await_stop(engine);
    if (tid < 0 && errno == ECHILD)
        forget_vanished(engine);

    /* wait favours some threads, so take all that are ready, or a busy one starves the rest. */
    if (engine_is_crowded(engine)) {
        crowd_collect_rest(engine);
        return;
    }
    while (tid > 0 && engine->stops.count < engine->tasks.count)
        tid = engine_collect(engine, -1, WNOHANG);
}

bool engine_has_tracees(const struct engine *engine)
{
    siginfo_t ignored;

    return engine->tasks.count > 0 || engine->strangers.count > 0 ||
           engine->next_stop < engine->stops.count ||
           waitid(P_ALL, 0, &ignored, WEXITED | WNOHANG | WNOWAIT | __WALL) == 0;
}

bool engine_next_stop(struct engine *engine, struct stop *stop)
{
    if (engine->next_stop == engine->stops.count) {
        engine->next_stop = engine->stops.count = 0;
        collect_batch(engine);
    }
    if (engine->next_stop == engine->stops.count)
        return false;

    const struct stop *next = &engine->stops.items[engine->next_stop++];
    *stop = *next;
    if (engine_queued_stop(engine, next->tid) == next)
        map_remove(&engine->queued, (uint64_t)next->tid);
    if (engine_is_crowded(engine))
        crowd_note_task(&engine->crowd, next->tid);
    return stop->tid != 0;
}
