/* The engine has a thread to itself, so that the programs are free before the last of the output,
 * which may block, is written. The two threads never use the outputs at the same time. */
#include "cli/session.h"

#include "base/exhaustion.h"
#include "cli/command.h"
#include "cli/daemon.h"
#include "cli/destination.h"
#include "cli/dump_on.h"
#include "cli/fast.h"
#include "cli/front.h"
#include "cli/heap_check.h"
#include "cli/limits.h"
#include "cli/message.h"
#include "cli/requests.h"
#include "engine/wakeup.h"

#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

/* Soon enough that a call which blocks appears at once to a person. */
#define FLUSH_DELAY (20 * MILLISECOND)

enum { NO_STATUS = -1, FAILURE_STATUS = W_EXITCODE(EXIT_FAILURE, 0) };

struct session {
    struct engine_client client;
    const struct options *options;
    struct program program;
    struct outputs outputs;
    struct engine *engine;
    struct extension *probes;
    struct bypass *fast;
    struct prototypes *prototypes;
    struct waiting_program waiting; /* under -D */
    struct limits limits;
    struct dump_watch *dump_watch; /* NULL without --dump-on */
    struct heap_check *heap_check; /* NULL unless a command's heap is guarded */
    bool will_flush;               /* the engine is to wake us in time */

    unsigned program_execs;
    struct error *start_error;
    pid_t program_pid;
    _Atomic int program_status;
    bool is_ending, lingers;
    sem_t trace_ended, program_settled;
};

static struct session *session_of(struct engine_client *client)
{
    return CONTAINER_OF(client, struct session, client);
}

static bool is_endable(const struct options *options)
{
    return options->interruption < INTERRUPTION_IGNORED;
}

/* A heap is scanned while all of its threads are stopped. */
static void end_trace(struct session *session)
{
    if (session->options->heap.settings.link && !session->is_ending)
        engine_freeze(session->engine);
    session->is_ending = true;
    engine_leave(session->engine);
}

static inline void check_outputs(struct session *session)
{
    if (is_exhausted)
        stream_set_drop_partial_lines(&session->outputs.streams);
    if (session->outputs.streams.failure != 0 || session->limits.reached || is_exhausted) {
        end_trace(session);
    } else if (session->outputs.streams.dirty && !session->will_flush) {
        session->will_flush = true;
        engine_wake_by(session->engine, clock_now() + FLUSH_DELAY);
    }
}

static inline void pass_on(struct session *session, const struct event *event)
{
    outputs_handle(&session->outputs, event);
    if (session->dump_watch)
        dump_watch_handle(session->dump_watch, event);
    if (event->kind == EVENT_CALL_BEGIN && session->options->stacks)
        engine_wake_by(session->engine, event->time + BLOCKED_AFTER);
    if (event->kind == EVENT_CALL_END && session->options->call_limit != 0 &&
        !event->call->unselected)
        limits_count_call(&session->limits, event->call);
    if (event->kind == EVENT_EXEC && event->thread->pid == session->program_pid)
        session->program_execs++;
}

static void on_event(struct engine_client *client, const struct event *event)
{
    UNLESS_EXHAUSTED(pass_on(session_of(client), event));
    check_outputs(session_of(client));
}

static bool on_wants(struct engine_client *client, const struct thread *thread,
                     const struct call *call)
{
    return outputs_match_subjects(&session_of(client)->outputs, thread, call);
}

static void on_notice(struct engine_client *client, const char *text)
{
    UNLESS_EXHAUSTED(outputs_notice(&session_of(client)->outputs, text));
    check_outputs(session_of(client));
}

static void keep_time(struct session *session)
{
    const nanoseconds deadlines[] = {
        limits_keep_time(&session->limits),
        outputs_keep_time(&session->outputs),
    };

    for (size_t i = 0; i < COUNT_OF(deadlines); i++)
        if (deadlines[i] != 0)
            engine_wake_by(session->engine, deadlines[i]);
}

static void on_wake(struct engine_client *client)
{
    struct session *session = session_of(client);

    requests.impatient = false;
    outputs_set_suspended(&session->outputs, requests.suspended);
    if (requests.ending_signal || session->outputs.muted)
        requests.impatient = true;
    if (requests.ending_signal == SIGNAL_FRONT_DIED && session->options->engine.kill_on_exit)
        engine_kill(session->engine);
    if (requests.ending_signal)
        end_trace(session);
    UNLESS_EXHAUSTED(keep_time(session));
    stream_set_flush(&session->outputs.streams);
    session->will_flush = false;
    check_outputs(session);
}

static void on_frozen(struct engine_client *client, const struct thread *const *threads,
                      size_t count)
{
    struct session *session = session_of(client);

    if (session->dump_watch)
        UNLESS_EXHAUSTED(dump_watch_frozen(session->dump_watch));
    if (session->is_ending && session->options->heap.settings.link &&
        session->outputs.streams.failure == 0 && requests.ending_signal != SIGNAL_FRONT_DIED)
        probes_halt_heaps(threads, count);
    check_outputs(session);
}

static void on_trace_ended(struct engine_client *client, bool lingers)
{
    fast_tell_counts(&session_of(client)->outputs, session_of(client)->fast);
    session_of(client)->lingers = lingers;
    sem_post(&session_of(client)->trace_ended);
}

static void on_program_ended(struct engine_client *client, int wait_status)
{
    requests.program = 0;
    session_of(client)->program_status = wait_status;
    sem_post(&session_of(client)->program_settled);
}

/* Pids come first, so that a refusal stops everything before the command starts. */
static struct error *start(struct session *session)
{
    const struct options *options = session->options;
    struct error *error = engine_attach(session->engine, &options->pids);
    auto_close int channel = options->daemon ? session->waiting.channel : -1;

    if (error || !options->command)
        return error;
    if (!options->daemon)
        return engine_launch(session->engine, &session->program, &session->program_pid);
    session->program_pid = session->waiting.pid;
    return engine_launch_in(session->engine, &session->program, session->program_pid, channel);
}

/* Only once the program has inherited what it should: the front's process group and limits. */
static void stand_apart(const struct session *session)
{
    const struct options *options = session->options;
    struct rlimit files;

    if (!options->daemon || session->probes || session->fast ||
        options->engine.filter == FILTER_REQUESTED)
        setpgid(0, 0);
    close_inherited_files();
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
}

static void *run_engine(void *argument)
{
    struct session *session = argument;
    const struct options *options = session->options;

    session->limits = limits_start(&session->outputs);
    session->start_error = start(session);
    if (session->start_error)
        engine_leave(session->engine);
    stand_apart(session);
    keep_time(session);
    check_outputs(session);
    requests.program = session->program_pid;
    requests_listen(is_endable(options));
    engine_run(session->engine);
    sem_post(&session->program_settled);
    return NULL;
}

/* The output may have failed long before the program ends. */
static void await_program(struct session *session)
{
    int status;

    requests_listen(is_endable(session->options));
    while (!requests.ending_signal && sem_wait(&session->program_settled) != 0)
        continue;
    while (!requests.ending_signal && session->program_status == NO_STATUS) {
        if (waitpid(session->program_pid, &status, 0) > 0 && !WIFSTOPPED(status))
            session->program_status = status;
        else if (errno == ECHILD)
            session->program_status = FAILURE_STATUS;
    }
}

static void close_outputs(struct outputs *outputs)
{
    UNLESS_EXHAUSTED({
        struct error *error = outputs_close(outputs);
        if (outputs->streams.failure == EPIPE)
            error_free(error); /* `| head` has had enough */
        else
            report_error(error);
    });
    if (is_exhausted) {
        stream_set_drop_partial_lines(&outputs->streams);
        error_free(destination_close(outputs));
        message("out of memory, so the trace ends here with no report; the program is unharmed");
    }
}

/* Returns the wait status for the front to end with. */
static int conclude(struct session *session)
{
    const struct options *options = session->options;

    close_outputs(&session->outputs);

    int failure = session->outputs.streams.failure;
    if (report_error(session->start_error))
        return FAILURE_STATUS;
    if (session->probes && failure == 0 && !is_exhausted)
        for (struct error *error; (error = probes_next_unmatched(session->probes));)
            report_error(error);

    bool lost_dump = session->dump_watch && !dump_watch_conclude(session->dump_watch);
    bool awaits = options->command && !options->daemon && !session->limits.reached;
    if (awaits)
        await_program(session);
    if (requests.ending_signal && session->program_status == NO_STATUS)
        return W_EXITCODE(0, requests.ending_signal);

    /* As with strace, a program that -b has let go has no say. With ltrace, none has. */
    if (awaits)
        return options->as_ltrace || (options->engine.detach_on_exec && session->program_execs > 1)
                   ? 0
                   : session->program_status;
    if (failure != 0)
        return failure == EPIPE ? W_EXITCODE(0, SIGPIPE) : FAILURE_STATUS;
    return lost_dump ? FAILURE_STATUS : 0;
}

/* While its parent is in the session, the program's group is not orphaned, and a read of the
 * terminal would stop it for good. A group's leader cannot leave, so we first rejoin another. */
static void become_daemon(pid_t front_group)
{
    close_standard_file(STDERR_FILENO);
    (void)!chdir("/");
    if (setpgid(0, front_group) == 0)
        setsid();
}

static bool has_found_faults(const struct session *session)
{
    const struct heap_link *link = session->options->heap.settings.link;

    return session->outputs.found_faults || (link && link->has_found_errors);
}

/* front is NULL under -D. */
static void trace(struct session *session, struct front *front)
{
    pid_t front_group = getpgrp();
    pthread_t thread;

    mallopt(M_ARENA_MAX, 1); /* the threads take turns, and a second heap is slow to set up */
    errno = session->fast ? fast_create_thread(&thread, run_engine, session)
                          : pthread_create(&thread, NULL, run_engine, session);
    if (errno != 0) {
        message("cannot start the tracing thread: %m");
        exit(EXIT_FAILURE);
    }
    prctl(PR_SET_NAME, "trace-engine"); /* so that `pkill -x trace` finds only the front */
    while (sem_wait(&session->trace_ended) != 0)
        continue;
    if (!session->lingers)
        pthread_join(thread, NULL);

    requests_heed_front();
    if (session->heap_check && !session->start_error && !is_exhausted)
        heap_check_conclude(session->heap_check);

    int status = conclude(session)
                     ?: has_found_faults(session) || is_exhausted ? FAILURE_STATUS
                                                                  : 0;
    if (session->lingers)
        become_daemon(front_group);
    if (front)
        front_release(front, status, session->lingers);
    if (session->lingers)
        pthread_join(thread, NULL);
}

/* Those of the files come before there is an engine, or any output to keep in order with. */
static void on_warning(void *context, const char *text)
{
    struct session *session = context;

    if (session->engine)
        on_notice(&session->client, text);
    else
        message("%s", text);
}

static struct error *load_prototypes(struct session *session)
{
    struct error *error = NULL;

    if (options_trace_libraries(session->options))
        session->prototypes = prototypes_new(on_warning, session);
    vector_each(path, &session->options->prototype_files)
        error = error ?: prototypes_load(session->prototypes, *path);
    return error;
}

/* Returns in the process that is to trace. Its signals stay blocked, SIGPIPE and SIGTTOU among
 * them, but for those that it listens to. */
static struct error *prepare(struct session *session, struct front *front)
{
    const struct options *options = session->options;
    struct error *error = dump_watch_check(options) ?: load_prototypes(session);

    if (error || (options->command && (error = command_prepare(options, &session->program))))
        return error;
    session->program.prepare = front_restore_signals;
    if (options->daemon)
        daemon_split(&session->program, &session->waiting);
    if ((error = outputs_open(&session->outputs, options))) {
        error_free(outputs_close(&session->outputs));
        return error;
    }
    if (options->daemon)
        daemon_detach(&session->waiting, options->daemon);
    else
        front_split(front, options->interruption, session->outputs.reader);
    return NULL;
}

struct error *session_run(const struct options *options)
{
    struct session session = {
        .client = {.handle = on_event,
                   .wants = subjects_are_empty(&options->subjects) || options->reports.selected
                                ? NULL
                                : on_wants,
                   .debug = options->debug ? on_notice : NULL,
                   .notice = on_notice,
                   .wake = on_wake,
                   .frozen = on_frozen,
                   .trace_ended = on_trace_ended,
                   .program_ended = on_program_ended},
        .options = options,
        .program_status = NO_STATUS,
    };
    struct front front;

    struct error *error = prepare(&session, &front);
    if (error) {
        prototypes_free(session.prototypes);
        command_free(&session.program);
        return error;
    }
    exhaustion_prepare(wakeup_now);
    sem_init(&session.trace_ended, 0, 0);
    sem_init(&session.program_settled, 0, 0);
    session.outputs.streams.impatient = &requests.impatient;
    if (options_trace_libraries(options) || options->heap.settings.link)
        session.probes = probes_new(&options->rules, session.prototypes);
    if (options->heap.settings.link)
        probes_follow_allocators(session.probes, options->heap.settings.link->listener);
    session.heap_check = heap_check_new(&session.outputs);
    session.engine =
        engine_new(&options->engine, &session.client,
                   session.heap_check ? heap_check_extension(session.heap_check) : session.probes);
    session.outputs.engine = session.engine;
    if ((session.fast = fast_open(&session.outputs)))
        engine_set_bypass(session.engine, session.fast);
    session.dump_watch = dump_watch_new(&session.outputs, session.probes);

    trace(&session, options->daemon ? NULL : &front);

    dump_watch_free(session.dump_watch);
    engine_free(session.engine);
    heap_check_free(session.heap_check);
    if (session.fast)
        fast_free(session.fast);
    if (session.probes)
        probes_free(session.probes);
    prototypes_free(session.prototypes);
    command_free(&session.program);
    return NULL;
}
