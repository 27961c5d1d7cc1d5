/* The engine has a thread to itself, so that the programs are free before the last of the output,
 * which may block, is written. The two threads never use the outputs at the same time. */
#include "cli/session.h"

#include "cli/command.h"
#include "cli/front.h"
#include "cli/message.h"
#include "cli/outputs.h"
#include "cli/requests.h"
#include "probe/probes.h"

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

    struct error *start_error;
    pid_t program_pid;
    _Atomic int program_status;
    bool lingers;
    sem_t trace_ended, program_settled;
};

static struct session *session_of(struct engine_client *client)
{
    return CONTAINER_OF(client, struct session, client);
}

/* As with strace: a signal meant for a command that is traced to a file does not cut the log. */
static bool is_endable(const struct options *options)
{
    return !(options->output_path && options->command) || options->pids.count > 0;
}

static void check_outputs(struct session *session)
{
    if (session->outputs.streams.failure != 0)
        engine_leave(session->engine);
    else if (session->outputs.streams.dirty)
        engine_wake_by(session->engine, clock_now() + FLUSH_DELAY);
}

static void on_event(struct engine_client *client, const struct event *event)
{
    outputs_handle(&session_of(client)->outputs, event);
    check_outputs(session_of(client));
}

static void on_notice(struct engine_client *client, const char *text)
{
    outputs_notice(&session_of(client)->outputs, text);
    check_outputs(session_of(client));
}

static void on_wake(struct engine_client *client)
{
    struct session *session = session_of(client);

    requests.impatient = false;
    outputs_set_suspended(&session->outputs, requests.suspended);
    if (requests.ending_signal || session->outputs.muted)
        requests.impatient = true;
    if (requests.ending_signal)
        engine_leave(session->engine);
    stream_set_flush(&session->outputs.streams);
    check_outputs(session);
}

static void on_trace_ended(struct engine_client *client, bool lingers)
{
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

    if (!error && options->command)
        error = engine_launch(session->engine, &session->program, &session->program_pid);
    return error;
}

/* Only once the program has inherited what it should: the front's process group and limits. */
static void stand_apart(void)
{
    struct rlimit files;

    setpgid(0, 0);
    close_inherited_files();
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
}

static void *run_engine(void *argument)
{
    struct session *session = argument;

    session->start_error = start(session);
    if (session->start_error)
        engine_leave(session->engine);
    stand_apart();
    requests.program = session->program_pid;
    requests_listen(is_endable(session->options));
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

/* Returns the wait status for the front to end with. */
static int conclude(struct session *session)
{
    const struct options *options = session->options;
    struct error *output_error = outputs_close(&session->outputs);
    int failure = session->outputs.streams.failure;

    if (failure == EPIPE)
        error_free(output_error); /* `| head` has had enough */
    else
        report_error(output_error);
    if (report_error(session->start_error))
        return FAILURE_STATUS;
    if (session->probes && failure == 0)
        for (struct error *error; (error = probes_next_unmatched(session->probes));)
            report_error(error);

    if (options->command)
        await_program(session);
    if (requests.ending_signal && session->program_status == NO_STATUS)
        return W_EXITCODE(0, requests.ending_signal);
    if (options->command)
        return session->program_status;
    if (failure != 0)
        return failure == EPIPE ? W_EXITCODE(0, SIGPIPE) : FAILURE_STATUS;
    return 0;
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

static void trace(struct session *session, struct front *front)
{
    pid_t front_group = getpgrp();
    pthread_t thread;

    mallopt(M_ARENA_MAX, 1); /* the threads take turns, and a second heap is slow to set up */
    errno = pthread_create(&thread, NULL, run_engine, session);
    if (errno != 0) {
        message("cannot start the tracing thread: %m");
        exit(EXIT_FAILURE);
    }
    prctl(PR_SET_NAME, "trace-engine"); /* so that `pkill -x trace` finds only the front */
    while (sem_wait(&session->trace_ended) != 0)
        continue;
    if (!session->lingers)
        pthread_join(thread, NULL);

    int status = conclude(session);
    if (session->lingers)
        become_daemon(front_group);
    front_release(front, status, session->lingers);
    if (session->lingers)
        pthread_join(thread, NULL);
}

static struct error *prepare(struct session *session)
{
    const struct options *options = session->options;
    struct error *error =
        options->command ? command_find(options->command, &session->program) : NULL;

    session->program.prepare = front_restore_signals;
    if (!error && (error = outputs_open(&session->outputs, options)))
        error_free(outputs_close(&session->outputs));
    return error;
}

struct error *session_run(const struct options *options)
{
    struct session session = {
        .client = {on_event, on_notice, on_wake, on_trace_ended, on_program_ended},
        .options = options,
        .program_status = NO_STATUS,
    };
    struct front front;

    struct error *error = prepare(&session);
    if (error) {
        free(session.program.path);
        return error;
    }

    /* Signals stay blocked, SIGPIPE and SIGTTOU among them, but for those that we listen to. */
    front_split(&front, is_endable(options));
    sem_init(&session.trace_ended, 0, 0);
    sem_init(&session.program_settled, 0, 0);
    session.outputs.streams.impatient = &requests.impatient;
    if (options_trace_libraries(options))
        session.probes = probes_new(&(struct probe_options){
            options->libraries.items, options->libraries.count, options->imports});
    session.engine = engine_new(&options->engine, &session.client, session.probes);

    trace(&session, &front);

    engine_free(session.engine);
    if (session.probes)
        probes_free(session.probes);
    free(session.program.path);
    return NULL;
}
