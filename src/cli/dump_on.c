#include "cli/dump_on.h"

#include "base/untrusted.h"
#include "cli/dump.h"
#include "cli/message.h"
#include "cli/requests.h"
#include "inspect/live.h"
#include "report/wording.h"

struct dump_watch {
    struct outputs *outputs;
    struct extension *probes;
    struct stall_listener stalls;
    int directory; /* where the core is to go */

    /* Once the moment has come. */
    char *cause;
    pid_t pid, tid;
    siginfo_t signal;
    nanoseconds began;
    bool is_done, has_failed;
};

static char *path_for(const struct options *options, pid_t pid)
{
    return options->cores.dump_path ? xstrdup(options->cores.dump_path) : xasprintf("core.%d", pid);
}

struct error *dump_watch_check(const struct options *options)
{
    auto_draft struct draft trial = {0};

    return options->cores.triggers.count == 0
               ? NULL
               : draft_open(&trial, options->cores.dump_path ?: "core.PID");
}

/* Takes over the cause. Only the first moment counts. */
static void seize_moment(struct dump_watch *watch, pid_t pid, pid_t tid, char *cause)
{
    if (watch->cause) {
        free(cause);
        return;
    }
    watch->cause = cause;
    watch->pid = pid;
    watch->tid = tid;
    watch->began = clock_now();
    engine_freeze(watch->outputs->engine);
}

static void on_stall(struct stall_listener *listener, const struct stall *stall)
{
    seize_moment(CONTAINER_OF(listener, struct dump_watch, stalls), stall->thread->process->pid,
                 stall->thread->tid,
                 xasprintf("stalled for %s %s %s", phrase_duration(stall->duration).text,
                           stall->kind == STALL_IN_CALL ? "in" : "between",
                           stall->kind == STALL_IN_CALL ? stall->call.name : "calls"));
}

struct dump_watch *dump_watch_new(struct outputs *outputs, struct extension *probes)
{
    const struct options *options = outputs->options;
    bool awaits_stall = false;

    if (options->cores.triggers.count == 0)
        return NULL;

    struct dump_watch *watch = NEW(struct dump_watch);
    *watch = (struct dump_watch){outputs, probes, {.reached = on_stall}};
    watch->directory = untrusted_hold_directory(options->cores.dump_path ?: "");
    vector_each(trigger, &options->cores.triggers)
        awaits_stall |= trigger->kind == TRIGGER_SLOW;
    if (awaits_stall)
        stall_listen(&options->timeline.slow, &watch->stalls);
    return watch;
}

void dump_watch_free(struct dump_watch *watch)
{
    if (!watch)
        return;
    cleanup_close(&watch->directory);
    free(watch->cause);
    free(watch);
}

/* A program may go on after a signal that it handles, as a JVM does after SIGSEGV. A handler for
 * crashes ends by raising it again. */
static bool is_crash(const struct event *event)
{
    static const int signals[] = {SIGSEGV, SIGABRT, SIGBUS,  SIGILL,  SIGFPE,
                                  SIGTRAP, SIGSYS,  SIGQUIT, SIGXCPU, SIGXFSZ};
    struct proc_status status;

    for (size_t i = 0; event->kind == EVENT_SIGNAL && i < COUNT_OF(signals); i++)
        if (event->signal->si_signo == signals[i])
            return proc_read_status(event->thread->tid, &status) &&
                   !((status.caught | status.ignored) & signal_bit(signals[i]));
    return false;
}

static int errno_of(const struct event *event)
{
    const struct call *call = event->call;
    struct source *source = event->thread->source;
    auto_buffer struct buffer fact = {0};
    int error = 0;

    if (!call->library)
        return call->error;
    if (call->desc && (call->desc->classes & CLASS_SETS_ERRNO) && decode_call_failed(call) &&
        source->fact(source, PHASE_EXIT, FACT_ERRNO, 0, &fact) && fact.length == sizeof error)
        memcpy(&error, fact.bytes, sizeof error);
    return error;
}

/* The exec that starts the program is made by our own code. */
static bool is_wanted_call(const struct dump_trigger *trigger, const struct event *event)
{
    const struct call *call = event->call;

    if (event->kind != (trigger->error ? EVENT_CALL_END : EVENT_CALL_BEGIN) || call->is_launch)
        return false;
    if (call->library
            ? strcmp(call->name, trigger->name) != 0 && strcmp(call->symbol, trigger->name) != 0
            : !trigger->syscalls || !syscall_set_has(trigger->syscalls, call->abi, call->desc))
        return false;
    return !trigger->error || (call->state == CALL_RETURNED && errno_of(event) == trigger->error);
}

void dump_watch_handle(struct dump_watch *watch, const struct event *event)
{
    vector_each(trigger, &watch->outputs->options->cores.triggers) {
        if (watch->cause)
            return;
        if (trigger->kind == TRIGGER_CRASH && is_crash(event)) {
            watch->signal = *event->signal;
            seize_moment(watch, event->thread->pid, event->thread->tid,
                         xstrdup(phrase_signal(event->signal->si_signo).text));
        } else if (trigger->kind == TRIGGER_CALL && is_wanted_call(trigger, event) &&
                   (event->call->library ||
                    outputs_match_subjects(watch->outputs, event->thread, event->call))) {
            seize_moment(watch, event->thread->pid, event->thread->tid,
                         trigger->error ? xasprintf("%s failed with %s", event->call->name,
                                                    phrase_errno(trigger->error).text)
                                        : xasprintf("%s was called", event->call->name));
        }
    }
}

/* It is not to show a breakpoint's signal, or stand in the copy of an instruction that one has
 * displaced, or seem to have left a transfer that the freeze interrupted. */
static void hide_tracing(const struct dump_watch *watch, struct snapshot_thread *thread)
{
    const struct call *transfer = engine_transfer_of(watch->outputs->engine, thread->tid);

    thread->signal = thread->tid == watch->tid ? watch->signal.si_signo : 0;
    if (watch->probes && thread->has_registers)
        probes_correct_registers(watch->probes, thread->tid, &thread->registers);
    if (transfer) {
        thread->syscall = (struct snapshot_syscall){transfer->abi, transfer->number};
        memcpy(thread->syscall.arguments, transfer->registers, sizeof thread->syscall.arguments);
    }
}

/* A debugger shows the first thread first. */
static void arrange_threads(const struct dump_watch *watch, struct snapshot *snapshot)
{
    struct snapshot_thread *first = snapshot->threads.items;

    vector_each(thread, &snapshot->threads) {
        hide_tracing(watch, thread);
        if (thread->tid == watch->tid) {
            struct snapshot_thread chosen = *thread;
            memmove(first + 1, first, (size_t)(thread - first) * sizeof *thread);
            *first = chosen;
        }
    }
}

static bool is_cancelled(void)
{
    return requests.ending_signal != 0;
}

static struct error *write_core(const struct dump_watch *watch, struct dump *dump)
{
    auto_free char *path = path_for(watch->outputs->options, watch->pid);
    struct snapshot *snapshot = live_snapshot(watch->pid);

    if (!snapshot)
        return error_new("cannot dump process %d: it has ended, or is not ours to read",
                         watch->pid);
    arrange_threads(watch, snapshot);

    struct error *error = draft_open_in(&dump->file, watch->directory, path) ?: dump_write(dump, snapshot) ?: draft_publish(&dump->file);
    snapshot->close(snapshot);
    return error;
}

void dump_watch_frozen(struct dump_watch *watch)
{
    struct outputs *outputs = watch->outputs;
    struct dump dump = {.writing = {.signal = watch->signal.si_signo ? &watch->signal : NULL,
                                    .has_patched_code = true},
                        .is_cancelled = is_cancelled,
                        .cause = watch->cause};
    auto_buffer struct buffer text = {0};

    if (!watch->cause || watch->is_done)
        return;
    watch->is_done = true;

    struct error *error = write_core(watch, &dump);
    nanoseconds pause = clock_now() - watch->began;
    watch->has_failed = error;
    if (error) {
        outputs_notice(outputs, error->message);
    } else if (outputs->options->json) {
        dump_add_json(&outputs->logs.shared.stream->buffer, &dump, pause);
        stream_commit(outputs->logs.shared.stream);
    } else {
        dump_add_text(&text, &dump, pause);
        outputs_notice(outputs, buffer_text(&text));
    }
    error_free(error);
    draft_discard(&dump.file);
}

bool dump_watch_conclude(const struct dump_watch *watch)
{
    if (!watch->is_done)
        message("no core was written: what --dump-on waits for did not happen");
    return !watch->has_failed;
}
