#include "inspect/pause.h"

#include "arch/arch.h"
#include "base/map.h"
#include "engine/engine.h"
#include "inspect/streaming.h"
#include "inspect/waking.h"
#include "proc/activity.h"

#include <errno.h>
#include <pthread.h>

#define GLANCE_INTERVAL (MILLISECOND / 2)
#define TRANSFER_PATIENCE (2 * SECOND)

enum { MAX_GLANCES = 100, MAX_PASSES = 16 };

struct pausing {
    struct engine_client client;
    struct pause *pause;
    struct engine *engine;
    struct map settled; /* the tids that have been told to stop, or are spared */
    pid_list stopping;  /* those that were running then */
    struct error *error;
    nanoseconds began, rested;
};

static void settle(struct pausing *pausing, pid_t tid)
{
    map_put(&pausing->settled, (uint64_t)tid, pausing);
}

static struct error *stop_if_harmless(struct pausing *pausing, struct thread thread,
                                      const struct abi *abi)
{
    enum waking waking, most = pausing->pause->is_wary ? WAKING_UNNOTICED : WAKING_RESTARTS;
    struct proc_status status;

    settle(pausing, thread.tid);
    if (!proc_read_status(thread.tid, &status) || proc_has_exited(&status))
        return NULL;

    bool sleeps = waking_foresee(thread, abi, &waking);
    if (sleeps && (status.state == 'D' || (status.state != 'T' && waking > most)))
        return NULL;

    struct error *error = engine_attach(pausing->engine, &(pid_list){&thread.tid, 1, 1});
    if (!error && !sleeps)
        vector_push(&pausing->stopping, thread.tid);
    if (error && !proc_is_alive(thread.tid)) {
        error_free(error);
        return NULL;
    }
    return error;
}

static struct error *stop_new_threads(struct pausing *pausing, pid_t pid)
{
    pid_list threads = proc_threads(pid);
    const struct abi *abi = NULL;
    struct error *error = NULL;

    vector_each(tid, &threads) {
        if (error || map_get(&pausing->settled, (uint64_t)*tid))
            continue;
        abi = abi ?: proc_abi(*tid);
        error = stop_if_harmless(pausing, (struct thread){.tid = *tid, .pid = pid}, abi);
    }
    vector_free(&threads);
    return error;
}

static void await_stopping(struct pausing *pausing)
{
    struct proc_status status;
    int glances = 0;

    vector_each(tid, &pausing->stopping)
        while (proc_read_status(*tid, &status) && status.state == 'R' && glances++ < MAX_GLANCES)
            clock_sleep(GLANCE_INTERVAL);
    pausing->stopping.count = 0;
}

/* The engine can say why a process has no thread to stop. */
static struct error *check_is_alive(struct pausing *pausing, pid_t pid)
{
    return proc_live_thread(pid) ? NULL : engine_attach(pausing->engine, &(pid_list){&pid, 1, 1});
}

/* A thread may create another until it has stopped. */
static struct error *stop_all(struct pausing *pausing)
{
    const pid_list *processes = &pausing->pause->processes;
    size_t settled = SIZE_MAX;

    for (int pass = 0; pass < MAX_PASSES && settled != pausing->settled.count; pass++) {
        settled = pausing->settled.count;
        vector_each(pid, processes) {
            struct error *error = pass == 0 ? check_is_alive(pausing, *pid) : NULL;
            error = error ?: stop_new_threads(pausing, *pid);
            if (error && !pausing->pause->may_skip)
                return error;
            error_free(error);
        }
        await_stopping(pausing);
    }
    return NULL;
}

static struct pausing *pausing_of(struct engine_client *client)
{
    return CONTAINER_OF(client, struct pausing, client);
}

/* A thread can enter a transfer just as it is told to stop. The engine then sends it back for the
 * rest, and has to see that through. */
static void leave_after_transfers(struct engine_client *client)
{
    struct pausing *pausing = pausing_of(client);

    if (pausing->rested == 0)
        return;
    pausing->pause->shortened = engine_process_in_transfer(pausing->engine);
    if (pausing->pause->shortened && clock_now() < pausing->rested + TRANSFER_PATIENCE)
        engine_wake_by(pausing->engine, clock_now() + MILLISECOND);
    else
        engine_leave(pausing->engine);
}

static void on_frozen(struct engine_client *client, const struct thread *const *threads UNUSED,
                      size_t count UNUSED)
{
    struct pausing *pausing = pausing_of(client);

    if (!pausing->error)
        pausing->pause->at_rest(pausing->pause);
    pausing->rested = clock_now();
    leave_after_transfers(client);
}

static void on_event(struct engine_client *client UNUSED, const struct event *event UNUSED)
{
}

static void on_notice(struct engine_client *client UNUSED, const char *message UNUSED)
{
}

static void on_trace_ended(struct engine_client *client UNUSED, bool lingers UNUSED)
{
}

static void *run_engine(void *argument)
{
    struct pausing *pausing = argument;
    pid_list streaming = find_streaming_threads(&pausing->pause->processes);

    vector_each(tid, &streaming)
        settle(pausing, *tid);
    vector_free(&streaming);
    pausing->began = clock_now();
    pausing->error = stop_all(pausing);
    engine_freeze(pausing->engine);
    engine_run(pausing->engine);
    pausing->pause->duration = clock_now() - pausing->began;
    return NULL;
}

/* With signals blocked, Ctrl-Z cannot leave the processes stopped. */
struct error *pause_run(struct pause *pause)
{
    struct pausing pausing = {.client = {.handle = on_event,
                                         .notice = on_notice,
                                         .wake = leave_after_transfers,
                                         .frozen = on_frozen,
                                         .trace_ended = on_trace_ended},
                              .pause = pause};
    sigset_t all, before;
    pthread_t thread;

    pausing.engine =
        engine_new(&(struct engine_options){.filter = FILTER_NEVER}, &pausing.client, NULL);
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    errno = pthread_create(&thread, NULL, run_engine, &pausing);
    if (errno == 0)
        pthread_join(thread, NULL);
    else
        pausing.error = error_from_errno("cannot start the tracing thread");
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    engine_free(pausing.engine);
    map_free(&pausing.settled);
    vector_free(&pausing.stopping);
    return pausing.error;
}
