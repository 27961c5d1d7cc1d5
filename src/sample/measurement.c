#include "sample/measurement.h"

#include "engine/wakeup.h"
#include "sample/family.h"
#include "sample/perf_sampler.h"
#include "sample/poller.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

/* On processes that are not our children. */
#define CHECK_INTERVAL (100 * MILLISECOND)
enum { REST_FACTOR = 20 };

/* For a transfer to end, before the engine leaves. */
#define PATIENCE (500 * MILLISECOND)

struct run {
    struct engine_client client;
    struct measurement *measurement;
    struct error *error;
    int channel; /* to the program, until it is let go */
    nanoseconds began, ended, next_check;

    struct counters counters;
    struct usage_watch usage;
    struct collector *collector;
    struct processes *processes;
    struct perf_sampler *sampler;
    struct engine *engine;
    struct poller *poller;
};

/* Debian and Ubuntu have a level that keeps out all but root. */
static const char *explain_refusal(int cause)
{
    auto_buffer struct buffer level = {0};

    file_read("/proc/sys/kernel/perf_event_paranoid", &level);
    return cause == EACCES && strtol(buffer_text(&level), NULL, 10) > 2
               ? "kernel.perf_event_paranoid is above 2"
               : strerror(cause);
}

struct error *method_choose(struct sampling sampling, struct method *method)
{
    *method = (struct method){.access = perf_find_access()};
    if (method->access == PERF_FORBIDDEN)
        method->refusal = explain_refusal(errno);
    if (sampling.kind == PROFILE_NONE)
        return NULL;
    method->sampler = perf_sampler_can(sampling, method->access) ? SAMPLER_PERF : SAMPLER_POLLER;
    if (method->sampler == SAMPLER_PERF)
        return NULL;

    const char *name = profile_kind_name(sampling.kind);
    if (method->access != PERF_FORBIDDEN &&
        perf_sampler_can((struct sampling){sampling.kind, 1}, method->access))
        return error_new("cannot sample at %u Hz: kernel.perf_event_max_sample_rate is lower",
                         sampling.frequency);
    if (poller_can(sampling.kind))
        return NULL;
    if (method->access == PERF_FORBIDDEN)
        return error_new("cannot profile %s: that needs perf events, which are forbidden here (%s)",
                         name, method->refusal);
    return error_new("cannot profile %s: this machine has no such event%s", name,
                     sampling.kind == PROFILE_CACHE_MISSES ? ", as most virtual ones have none"
                                                           : "");
}

/* What both ways share. */

static struct error *fork_program(struct run *run)
{
    struct measurement *measurement = run->measurement;
    int ends[2];

    if (!program_open_channel(ends))
        return error_from_errno("cannot start %s", measurement->program->path);

    auto_close int theirs = ends[1];
    run->channel = ends[0];
    measurement->program_pid = fork();
    if (measurement->program_pid == 0) {
        close(run->channel);
        program_become(measurement->program, theirs);
    }
    if (measurement->program_pid > 0)
        return NULL;
    measurement->program_pid = 0;
    return error_from_errno("cannot start %s", measurement->program->path);
}

static struct error *begin(struct run *run)
{
    struct measurement *measurement = run->measurement;

    measurement->began(measurement);
    if (!measurement->counts)
        return NULL;
    return counters_open(&run->counters, measurement->method.access, &measurement->pids,
                         measurement->program_pid);
}

/* Once all is set up, which can take tens of milliseconds. */
static void start_clocks(struct run *run)
{
    if (run->measurement->counts)
        usage_watch_look(&run->usage, &run->measurement->pids);
    run->began = clock_now();
}

/* Counting reads all of /proc, so on a large machine the checks come further apart. */
static void check_processes(struct run *run)
{
    const pid_list *pids = &run->measurement->pids;
    nanoseconds now = clock_now();

    if (run->measurement->counts)
        usage_watch_look(&run->usage, pids);
    run->next_check = INT64_MAX;
    vector_each(pid, pids)
        if (proc_live_thread(*pid) != 0)
            run->next_check = now + MAX(CHECK_INTERVAL, REST_FACTOR * (clock_now() - now));
}

/* Returns when to call it again: INT64_MAX for never, and 0 if the run is over. */
static nanoseconds keep_time(struct run *run)
{
    const struct measurement *measurement = run->measurement;
    nanoseconds now = clock_now();
    nanoseconds limit = measurement->time_limit ? run->began + measurement->time_limit : INT64_MAX;

    if (now >= run->next_check)
        check_processes(run);

    bool program_runs = measurement->program && !measurement->program_has_ended;
    if (*measurement->ending || now >= limit || (!program_runs && run->next_check == INT64_MAX))
        return 0;
    return MIN(limit, run->next_check);
}

static void end(struct run *run)
{
    struct measurement *measurement = run->measurement;

    if (run->ended != 0)
        return;
    run->ended = clock_now();
    if (!measurement->counts)
        return;
    usage_watch_look(&run->usage, &measurement->pids);

    struct usage usage = run->usage.total;
    if (measurement->program)
        usage_add(&usage, measurement->program_has_ended ? usage_of_children()
                                                         : usage_so_far(measurement->program_pid));
    measurement->totals = counters_read(&run->counters, run->ended - run->began, usage);
}

/* With no ptrace. */

static void reap(struct measurement *measurement, int child_signals)
{
    if (read(child_signals, &(struct signalfd_siginfo){0}, sizeof(struct signalfd_siginfo)) > 0 &&
        measurement->program &&
        waitpid(measurement->program_pid, &measurement->wait_status, WNOHANG) > 0)
        measurement->program_has_ended = true;
}

static void serve(struct run *run)
{
    sigset_t only;

    sigemptyset(&only);
    sigaddset(&only, SIGCHLD);

    auto_close int child_signals = signalfd(-1, &only, SFD_CLOEXEC | SFD_NONBLOCK);
    nanoseconds alarm = INT64_MAX;
    for (nanoseconds next; (next = keep_time(run)) != 0; reap(run->measurement, child_signals)) {
        if (next != alarm && next == INT64_MAX)
            wakeup_acknowledge();
        else if (next != alarm)
            wakeup_at(next);
        alarm = next;
        if (run->sampler)
            perf_sampler_serve(run->sampler, child_signals);
        else
            poll(&(struct pollfd){child_signals, POLLIN, 0}, 1, -1);
    }
    wakeup_acknowledge();
}

static struct error *run_untraced(struct run *run)
{
    struct measurement *measurement = run->measurement;

    wakeup_init();

    struct error *error = begin(run);
    if (!error && measurement->profile) {
        run->sampler = perf_sampler_new(run->collector, run->processes);
        error = perf_sampler_start(run->sampler, measurement->sampling, measurement->method.access,
                                   &measurement->pids, measurement->program_pid);
    }
    start_clocks(run);
    if (!error && measurement->program)
        error = program_release(measurement->program, run->channel);
    if (!error) {
        serve(run);
        end(run);
    }
    if (!error && run->sampler)
        measurement->event_total = perf_sampler_stop(run->sampler);
    perf_sampler_free(run->sampler);
    return error;
}

/* With the engine. */

static struct run *run_of(struct engine_client *client)
{
    return CONTAINER_OF(client, struct run, client);
}

static void on_event(struct engine_client *client, const struct event *event)
{
    poller_handle(run_of(client)->poller, event);
}

static void on_notice(struct engine_client *client, const char *text)
{
    vector_push(&run_of(client)->measurement->notices, xstrdup(text));
}

/* Leaving would cut short a transfer that the engine is finishing, or is about to. */
static void leave_when_quiet(struct run *run)
{
    pid_t transferring = engine_process_in_transfer(run->engine);
    nanoseconds now = clock_now();

    end(run);
    if ((transferring != 0 || poller_awaits_stops(run->poller)) && now - run->ended < PATIENCE) {
        engine_wake_by(run->engine, now + MILLISECOND);
        return;
    }
    if (transferring != 0)
        vector_push(
            &run->measurement->notices,
            xasprintf("a transfer that process %d is blocked in was cut short", transferring));
    engine_leave(run->engine);
}

static void on_wake(struct engine_client *client)
{
    struct run *run = run_of(client);

    if (run->ended == 0) {
        nanoseconds tick = poller_keep_time(run->poller), next = keep_time(run);

        if (next != 0) {
            engine_wake_by(run->engine, MIN(tick, next));
            return;
        }
        poller_catch_up(run->poller);
    }
    leave_when_quiet(run);
}

static void on_trace_ended(struct engine_client *client, bool lingers UNUSED)
{
    end(run_of(client));
}

static void on_program_ended(struct engine_client *client, int wait_status)
{
    struct run *run = run_of(client);

    run->measurement->program_has_ended = true;
    run->measurement->wait_status = wait_status;
    wakeup_now();
}

static struct error *start_engine(struct run *run)
{
    struct measurement *measurement = run->measurement;
    auto_family struct family family = family_of(&measurement->pids);

    poller_note_waits(run->poller, &family.members);

    struct error *error = engine_attach(run->engine, &family.members);
    start_clocks(run);
    if (error || !measurement->program)
        return error;
    return engine_launch_in(run->engine, measurement->program, measurement->program_pid,
                            run->channel);
}

static void *run_engine(void *argument)
{
    struct run *run = argument;

    wakeup_init();
    run->error = begin(run) ?: start_engine(run);
    if (run->error)
        engine_leave(run->engine);
    else
        on_wake(&run->client);
    engine_run(run->engine);
    return NULL;
}

static struct error *run_traced(struct run *run)
{
    static const struct engine_options options = {
        .filter = FILTER_NEVER, .follow_threads = true, .follow_processes = true};
    pthread_t thread;

    run->client = (struct engine_client){.handle = on_event,
                                         .notice = on_notice,
                                         .wake = on_wake,
                                         .trace_ended = on_trace_ended,
                                         .program_ended = on_program_ended};
    run->engine = engine_new(&options, &run->client, NULL);
    run->poller =
        poller_new(run->measurement->sampling, run->engine, run->collector, run->processes);
    if ((errno = pthread_create(&thread, NULL, run_engine, run)) != 0)
        run->error = error_from_errno("cannot start the tracing thread");
    else
        pthread_join(thread, NULL);
    engine_free(run->engine);
    poller_free(run->poller);
    return run->error;
}

static struct error *run_with_profile(struct run *run)
{
    struct profile *profile = run->measurement->profile;
    struct error *error = collector_start(profile, &run->collector);

    if (error)
        return error;
    run->processes = processes_new(run->collector);
    error =
        run->measurement->method.sampler == SAMPLER_POLLER ? run_traced(run) : run_untraced(run);
    collector_finish(run->collector);
    profile->graph->began = clock_to_wall(run->began);
    profile->graph->duration = run->ended - run->began;
    profile_settle(profile);
    processes_free(run->processes);
    return error;
}

/* A program that was not let go finds its channel closed, and exits. */
struct error *measurement_run(struct measurement *measurement)
{
    struct run run = {.measurement = measurement, .channel = -1};
    struct error *error = measurement->program ? fork_program(&run) : NULL;

    if (!error)
        error = measurement->profile ? run_with_profile(&run) : run_untraced(&run);
    cleanup_close(&run.channel);
    counters_close(&run.counters);
    usage_watch_free(&run.usage);
    return error;
}
