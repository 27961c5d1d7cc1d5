#include "cli/outputs.h"

#include "cli/announce.h"
#include "cli/destination.h"
#include "cli/message.h"
#include "cli/reports.h"
#include "output/json.h"
#include "output/perfetto.h"
#include "report/ltrace_summary.h"

#include <inttypes.h>

static bool is_colored(const struct outputs *outputs)
{
    const char *terminal = getenv("TERM");

    if (outputs->options->colored != COLORED_ON_TERMINAL)
        return outputs->options->colored == COLORED_ALWAYS;
    return terminal && *terminal && strcmp(terminal, "dumb") != 0 && !getenv("NO_COLOR") &&
           outputs->is_terminal;
}

static struct sink *new_log(struct outputs *outputs)
{
    const struct options *options = outputs->options;
    struct text_options text = options->text;
    struct json_options json = {options->statuses, text.syscall_numbers, text.addresses};

    if (options->json)
        return json_sink_new(&outputs->logs, &json, &options->decoding);
    if (options->format == FORMAT_PERFETTO)
        return perfetto_sink_new(outputs->logs.shared.stream, options->statuses,
                                 &options->decoding);
    if (options->as_ltrace)
        return ltrace_sink_new(&outputs->logs, &options->ltrace, &text, &options->decoding);
    text.style.colored = is_colored(outputs);
    return text_sink_new(&outputs->logs, &text, &options->decoding, options->statuses);
}

static struct sink *new_summary(struct outputs *outputs, nanoseconds interval)
{
    struct summary_options summary = outputs->options->summary;

    if (outputs->options->as_ltrace)
        return ltrace_summary_new(&outputs->logs.shared, &outputs->options->ltrace);
    summary.interval = interval;
    return summary_sink_new(&outputs->logs.shared, &summary);
}

static void on_warning(void *outputs, const char *text)
{
    outputs_notice(outputs, text);
}

struct unwinder *outputs_new_unwinder(struct outputs *outputs, struct unwinder_options options)
{
    options.warn = on_warning;
    options.context = outputs;
    return unwinder_new(&options);
}

static bool reports_need_stacks(const struct options *options)
{
    const struct report_needs *needs = options->reports.needs;

    return needs && (needs->selection_stacks || needs->samples || needs->signal_stacks ||
                     !syscall_set_is_empty(&needs->stacks));
}

static struct unwinder *new_unwinder(struct outputs *outputs)
{
    struct unwinder_options options = outputs->options->unwinding;

    options.sources |= reports_need_stacks(outputs->options);
    return outputs_new_unwinder(outputs, options);
}

struct error *outputs_open_file(struct outputs *outputs, const struct options *options)
{
    *outputs = (struct outputs){.options = options,
                                .quiet = options->quiet,
                                .streams.appends = options->append,
                                .subject_pool = subjects_pool(&options->subjects)};
    if (options->format != FORMAT_TEXT && !options_redirect(options))
        outputs->quiet |= QUIET_ATTACH | QUIET_PERSONALITY;
    return destination_open(outputs);
}

struct error *outputs_open(struct outputs *outputs, const struct options *options)
{
    struct error *error = outputs_open_file(outputs, options);

    if (error)
        return error;
    if (!options->hide_log && !options->reports.replace_log)
        outputs->log = new_log(outputs);
    if ((outputs->log && options->stacks) || reports_need_stacks(options))
        outputs->unwinder = new_unwinder(outputs);
    if (options->summarize)
        outputs->summary = new_summary(outputs, 0);
    if (options->summary_interval)
        outputs->period = new_summary(outputs, options->summary_interval);
    return options->reports.count > 0 ? reports_open(outputs) : NULL;
}

void outputs_end_period(struct outputs *outputs)
{
    if (outputs->muted)
        summary_sink_discard(outputs->period);
    else
        outputs->period->finish(outputs->period);
    outputs->period = new_summary(outputs, outputs->options->summary_interval);
}

/* When the log is on standard error, messages go through its buffer and cannot block us either. */
void outputs_write_aside(struct outputs *outputs, const char *line)
{
    struct stream *stream = outputs->logs.shared.stream;

    if (options_redirect(outputs->options)) {
        fputs(line, stderr);
        return;
    }
    buffer_add(&stream->buffer, line);
    stream_commit(stream);
}

void outputs_notice(struct outputs *outputs, const char *text)
{
    auto_free char *line = message_line(text);

    outputs_write_aside(outputs, line);
}

static bool is_missed(struct outputs *outputs, const struct event *event)
{
    if (event->kind == EVENT_CALL_END)
        return !event->call->view;
    if (!outputs->muted || (event->kind != EVENT_CALL_BEGIN && event->kind != EVENT_SIGNAL))
        return false;
    outputs->missed++;
    return true;
}

static bool is_unwanted_signal(const struct options *options, const struct event *event)
{
    if (event->kind == EVENT_SIGNAL)
        return !number_set_has(&options->signals, event->signal->si_signo);
    return event->kind == EVENT_STOP && !number_set_has(&options->signals, event->stop_signal);
}

bool outputs_match_subjects(struct outputs *outputs, const struct thread *thread,
                            const struct call *call)
{
    const struct subjects *subjects = &outputs->options->subjects;

    return subjects_are_empty(subjects) ||
           subjects_match(subjects, &outputs->subject_pool, call, thread->source);
}

/* The engine gives a report's calls too, so then it is here that the user's are told apart. */
static bool is_selected(struct outputs *outputs, const struct event *event)
{
    if (event->kind == EVENT_CALL_BEGIN && outputs->options->reports.selected &&
        !event->call->library) {
        struct call *call = event->call;
        call->unselected =
            !syscall_set_has(outputs->options->reports.selected, call->abi, call->desc) ||
            !outputs_match_subjects(outputs, event->thread, call);
    }
    if (event->kind == EVENT_CALL_BEGIN || event->kind == EVENT_CALL_END)
        return !event->call->unselected;
    return event->kind != EVENT_SAMPLE && !is_unwanted_signal(outputs->options, event);
}

/* A call's stack is taken as it begins, which is right for exec and exit too, and lets one that is
 * blocked show it. */
static void take_stack(struct outputs *outputs, struct event *event)
{
    if (event->kind != EVENT_CALL_BEGIN) {
        event->stack = unwinder_capture(outputs->unwinder, event->thread, 0);
    } else if (!event->call->is_launch) {
        event->call->stack = unwinder_capture(outputs->unwinder, event->thread, event->call->entry);
        event->call->began = clock_now(); /* reading a file's symbols is no part of its time */
    }
}

static void drop_stack(struct outputs *outputs, const struct event *event)
{
    bool is_last = event->kind == EVENT_EXIT || event->kind == EVENT_DETACH;

    free(event->kind == EVENT_CALL_END ? event->call->stack : (void *)event->stack);
    if ((is_last || event->kind == EVENT_EXEC) && event->thread->tid == event->thread->pid)
        unwinder_forget(outputs->unwinder, event->thread->pid);
}

static bool wants_stack(const struct outputs *outputs, const struct event *event, bool is_logged)
{
    if (is_logged && outputs->options->stacks &&
        (event->kind == EVENT_CALL_BEGIN || event->kind == EVENT_SIGNAL ||
         event->kind == EVENT_STOP))
        return true;
    return outputs->reports && reports_want_stack(outputs->reports, event);
}

/* A stack that a report has asked for is not the log's to show. */
static void log_event(struct outputs *outputs, const struct event *event)
{
    if (!outputs->unwinder || outputs->options->stacks) {
        outputs->log->handle(outputs->log, event);
        return;
    }

    struct event plain = *event;
    struct stack *none = NULL;
    bool is_of_call = event->kind == EVENT_CALL_BEGIN || event->kind == EVENT_CALL_END;
    struct stack **place = is_of_call ? &event->call->stack : &none, *stack = *place;
    plain.stack = *place = NULL;
    outputs->log->handle(outputs->log, &plain);
    *place = stack;
}

static OUT_OF_LINE void handle_in_full(struct outputs *outputs, const struct event *given)
{
    struct event event = *given;
    bool selected = is_selected(outputs, &event);

    if (selected)
        announce_event(outputs, &event);

    bool is_logged = selected && outputs->log && !is_missed(outputs, &event);
    if (outputs->unwinder && wants_stack(outputs, &event, is_logged))
        take_stack(outputs, &event);
    if (is_logged)
        log_event(outputs, &event);
    if (selected && outputs->summary)
        outputs->summary->handle(outputs->summary, &event);
    if (selected && outputs->period)
        outputs->period->handle(outputs->period, &event);
    if (outputs->reports)
        reports_handle(outputs->reports, &event);
    if (outputs->unwinder)
        drop_stack(outputs, &event);
}

/* A call of which there is nothing to announce, to unwind or to leave out. */
static bool is_routine(const struct outputs *outputs, const struct event *event)
{
    if (outputs->options->reports.selected || outputs->unwinder || outputs->period)
        return false;
    if (event->kind == EVENT_CALL_BEGIN)
        return !outputs->muted && event->call->abi == abis && outputs->abis.count == 0;
    return event->kind == EVENT_CALL_END && (event->call->view || !outputs->log);
}

void outputs_handle(struct outputs *outputs, const struct event *event)
{
    if (!is_routine(outputs, event)) {
        handle_in_full(outputs, event);
        return;
    }
    if (outputs->log)
        outputs->log->handle(outputs->log, event);
    if (outputs->summary && event->kind == EVENT_CALL_END)
        outputs->summary->handle(outputs->summary, event);
}

nanoseconds outputs_keep_time(struct outputs *outputs)
{
    nanoseconds trailers = outputs->options->stacks ? logs_show_trailers(&outputs->logs) : 0;
    nanoseconds reports = outputs->reports ? reports_keep_time(outputs->reports) : 0;

    return sooner(trailers, reports);
}

void outputs_set_suspended(struct outputs *outputs, bool suspended)
{
    outputs->muted = suspended && outputs->may_mute;
    if (outputs->muted || outputs->missed == 0)
        return;

    auto_free char *text = xasprintf(
        "%" PRIu64 " calls and signals were not shown while trace was suspended", outputs->missed);
    outputs->missed = 0;
    outputs_notice(outputs, text);
}

struct error *outputs_close(struct outputs *outputs)
{
    outputs_set_suspended(outputs, false);
    if (outputs->log)
        outputs->log->finish(outputs->log);
    if (outputs->period)
        summary_sink_discard(outputs->period);
    if (outputs->summary)
        outputs->summary->finish(outputs->summary);
    if (outputs->reports)
        reports_close(outputs->reports);
    if (outputs->unwinder)
        unwinder_free(outputs->unwinder);
    decode_pool_free(&outputs->subject_pool);
    logs_free(&outputs->logs);
    map_free(&outputs->abis);
    return destination_close(outputs);
}
