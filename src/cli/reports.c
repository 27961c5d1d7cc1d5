#include "cli/reports.h"

#include "output/json.h"
#include "proc/activity.h"
#include "stack/glimpse.h"

struct reports {
    struct report_context context;
    struct outputs *outputs;
    struct model *model;
    struct report *running[MAX_OBSERVERS]; /* in the order of the chosen */
    size_t count;
    bool has_begun;
    bool needs_gap; /* between the answers of two */
};

static struct reports *reports_of(struct report_context *context)
{
    return CONTAINER_OF(context, struct reports, context);
}

static void write_lines(struct report_context *context, const char *lines, size_t length)
{
    struct reports *reports = reports_of(context);
    struct outputs *outputs = reports->outputs;
    struct log *log = &outputs->logs.shared;

    outputs->missed += outputs->muted;
    if (length == 0 || outputs->muted || !reports->has_begun)
        return;
    log_break_line(log);
    if (context->json)
        json_begin_line(log);
    else if (reports->needs_gap && !log->fresh)
        buffer_add_char(&log->stream->buffer, '\n');
    reports->needs_gap = log->fresh = false;
    buffer_add_bytes(&log->stream->buffer, lines, length);
    stream_commit(log->stream);
}

static void notice(struct report_context *context, const char *text)
{
    outputs_notice(reports_of(context)->outputs, text);
}

static void wake_by(struct report_context *context, nanoseconds time)
{
    struct engine *engine = reports_of(context)->outputs->engine;

    if (engine && time != 0)
        engine_wake_by(engine, time);
}

static void sample(struct report_context *context, pid_t tid)
{
    engine_sample(reports_of(context)->outputs->engine, tid);
}

static struct stack *unwind(struct report_context *context, const struct glimpse *glimpse)
{
    return glimpse_unwind(glimpse, reports_of(context)->outputs->unwinder);
}

struct error *reports_open(struct outputs *outputs)
{
    const struct options *options = outputs->options;
    struct reports *reports = outputs->reports = NEW(struct reports);

    reports->outputs = outputs;
    reports->model = model_new(&options->reports.needs->model, &options->decoding);
    reports->context = (struct report_context){options->json,
                                               options->decoding.verbose,
                                               write_lines,
                                               notice,
                                               wake_by,
                                               sample,
                                               glimpse_take,
                                               glimpse_in_call,
                                               glimpse_is_at,
                                               unwind,
                                               proc_read_scheduling};
    for (size_t i = 0; i < options->reports.count; i++) {
        const struct chosen_report *chosen = &options->reports.chosen[i];
        struct report *report = xcalloc(1, chosen->kind->size);
        *report = (struct report){{.on = &chosen->kind->on}, &reports->context, chosen->settings};

        struct error *error = chosen->kind->start ? chosen->kind->start(report) : NULL;
        if (error) {
            free(report);
            return error;
        }
        model_add_observer(reports->model, &report->observer);
        reports->running[reports->count++] = report;
    }
    return NULL;
}

static bool is_fatal(const struct thread *thread, int signal)
{
    const uint64_t stopping =
        signal_bit(SIGSTOP) | signal_bit(SIGTSTP) | signal_bit(SIGTTIN) | signal_bit(SIGTTOU);
    struct proc_status status;

    return signal != SIGCHLD && proc_read_status(thread->tid, &status) &&
           !(signal_bit(signal) & (stopping | status.caught | proc_ignored_signals(&status)));
}

bool reports_want_stack(const struct reports *reports, const struct event *event)
{
    const struct report_needs *needs = reports->outputs->options->reports.needs;

    if (event->kind == EVENT_CALL_BEGIN && needs->selection_stacks && !event->call->unselected)
        return true;
    if (event->kind == EVENT_CALL_BEGIN)
        return !event->call->library &&
               syscall_set_has(&needs->stacks, event->call->abi, event->call->desc);
    return event->kind == EVENT_SIGNAL && needs->signal_stacks &&
           is_fatal(event->thread, event->signal->si_signo);
}

void reports_handle(struct reports *reports, const struct event *event)
{
    reports->has_begun = true;
    model_handle(reports->model, event);
    wake_by(&reports->context, model_deadline(reports->model));
}

static const struct report_kind *kind_at(const struct reports *reports, size_t index)
{
    return reports->outputs->options->reports.chosen[index].kind;
}

nanoseconds reports_keep_time(struct reports *reports)
{
    nanoseconds now = clock_now();

    model_keep_time(reports->model, now);

    nanoseconds next = model_deadline(reports->model);
    for (size_t i = 0; i < reports->count; i++) {
        const struct report_kind *kind = kind_at(reports, i);
        if (kind->keep_time)
            next = sooner(next, kind->keep_time(reports->running[i], now));
    }
    return next;
}

void reports_close(struct reports *reports)
{
    reports->outputs->engine = NULL;
    model_free(reports->model);
    for (size_t i = 0; i < reports->count; i++) {
        reports->needs_gap = reports->outputs->options->format == FORMAT_TEXT;
        kind_at(reports, i)->finish(reports->running[i]);
        free(reports->running[i]);
    }
    free(reports);
}
