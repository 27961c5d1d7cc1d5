/* A call's line is begun when the call begins, so that a blocked call shows. If another line
 * comes before the call ends, the first is marked unfinished and later resumed. */
#include "output/text.h"

#include "desc/lookup.h"

#include <sys/wait.h>

struct text_call {
    struct decoded_call *decoded;
    struct text_progress progress;
    pid_t tid;
};

struct text_sink {
    struct sink sink;
    struct logs *logs;
    struct text_options options;
    enum outcome_filter outcomes;
    struct decode_pool pool;
    struct arena scratch;
    size_t thread_count;
    nanoseconds previous_line;
};

/* Writing to a log. The bytes of its line from start onwards are still in the buffer. */
struct line {
    struct log *log;
    struct buffer *out;
    size_t start;
};

static struct line continue_line(struct log *log)
{
    return (struct line){log, &log->stream->buffer, log->stream->buffer.length};
}

static size_t column_of(struct line line)
{
    return line.log->column + (line.out->length - line.start);
}

static void leave_open(struct line line, struct text_call *call)
{
    line.log->column = column_of(line);
    line.log->open_call = call;
    stream_commit(line.log->stream);
}

static void end_line(struct line line)
{
    buffer_add_char(line.out, '\n');
    line.log->column = 0;
    line.log->open_call = NULL;
    stream_commit(line.log->stream);
}

static void add_microseconds(struct buffer *out, nanoseconds time)
{
    buffer_add_char(out, '.');
    buffer_add_digits(out, (uint64_t)(time % SECOND / MICROSECOND), 10, 6);
}

static void add_wall_time(struct buffer *out, enum time_style style, nanoseconds moment)
{
    nanoseconds wall = clock_to_wall(moment);
    time_t seconds = wall / SECOND;
    struct tm local;

    if (style == TIME_UNIX)
        buffer_add_signed(out, seconds);
    else if (localtime_r(&seconds, &local))
        buffer_add_format(out, "%02d:%02d:%02d", local.tm_hour, local.tm_min, local.tm_sec);
    if (style != TIME_SECONDS)
        add_microseconds(out, wall);
    buffer_add_char(out, ' ');
}

static void add_relative_time(struct text_sink *text, struct buffer *out, nanoseconds moment)
{
    nanoseconds passed = text->previous_line ? MAX(moment - text->previous_line, 0) : 0;
    bool after_wall_time = text->options.time != TIME_NONE;

    text->previous_line = moment;
    buffer_add_format(out, "%s%6ld", after_wall_time ? "(+" : "", (long)(passed / SECOND));
    add_microseconds(out, passed);
    buffer_add(out, after_wall_time ? ") " : " ");
}

static struct line begin_line(struct text_sink *text, pid_t tid, nanoseconds moment)
{
    struct log *log = logs_get(text->logs, tid);

    if (log->open_call) {
        buffer_add(&log->stream->buffer, " <unfinished ...>\n");
        log->open_call = NULL;
        log->column = 0;
    }

    struct line line = continue_line(log);
    if (text->options.tid == TID_ALWAYS)
        buffer_add_format(line.out, "%-5d ", tid);
    else if (text->options.tid == TID_IF_SEVERAL && text->thread_count > 1)
        buffer_add_format(line.out, "[pid %5d] ", tid);
    if (text->options.time != TIME_NONE)
        add_wall_time(line.out, text->options.time, moment);
    if (text->options.relative_time)
        add_relative_time(text, line.out, moment);
    return line;
}

static void add_call_name(struct buffer *out, const struct call *call)
{
    quote_name(out, call->name);
    if (call->library) {
        buffer_add_char(out, '@');
        quote_name(out, call->library);
    }
}

static struct line begin_call_line(struct text_sink *text, const struct event *event)
{
    struct line line = begin_line(text, event->thread->tid, event->call->began);

    add_call_name(line.out, event->call);
    buffer_add_char(line.out, '(');
    return line;
}

static void on_call_begin(struct text_sink *text, const struct event *event)
{
    struct text_call *view = NEW(struct text_call);

    view->decoded = decode_call_begin(&text->pool, event->call, event->thread->source);
    view->tid = event->thread->tid;
    event->call->view = view;
    if (text->outcomes != OUTCOME_ANY)
        return;

    struct line line = begin_call_line(text, event);
    text_add_arguments(line.out, &text->options.style, view->decoded->arguments, false,
                       &view->progress);
    leave_open(line, view);
}

static struct line resume_call_line(struct text_sink *text, const struct event *event)
{
    struct log *log = logs_get(text->logs, event->thread->tid);

    if (text->outcomes != OUTCOME_ANY)
        return begin_call_line(text, event);
    if (log->open_call == event->call->view)
        return continue_line(log);

    struct line line = begin_line(text, event->thread->tid, event->time);
    buffer_add(line.out, "<... ");
    add_call_name(line.out, event->call);
    buffer_add(line.out, " resumed>");
    return line;
}

static const char *restart_explanation(int error)
{
    switch (error) {
    case ERESTARTSYS:
        return "To be restarted if SA_RESTART is set";
    case ERESTARTNOINTR:
        return "To be restarted";
    case ERESTARTNOHAND:
        return "To be restarted if no handler";
    default:
        return "Interrupted by signal";
    }
}

static void add_error(struct buffer *out, int error)
{
    const char *name = errno_name((uint64_t)error);

    if (is_restart_error(error))
        buffer_add_format(out, "? %s (%s)", name, restart_explanation(error));
    else if (name)
        buffer_add_format(out, "-1 %s (%s)", name, strerror(error));
    else
        buffer_add_format(out, "-1 (errno %d)", error);
}

/* A note that only names the result has no need to repeat the number. */
static void add_note(struct buffer *out, struct text_style style, const struct value *note)
{
    if (note->kind == VALUE_ENUM || note->kind == VALUE_FLAGS || note->kind == VALUE_JOINED) {
        if (!note->first || (style.constants == CONSTANTS_RAW && note->kind != VALUE_ENUM))
            return;
        style.constants = CONSTANTS_NAMED;
    }
    buffer_add(out, " (");
    text_add_value(out, &style, note);
    buffer_add_char(out, ')');
}

static void add_result(const struct text_sink *text, struct buffer *out, const struct call *call,
                       const struct decoded_call *decoded)
{
    if (call->error != 0)
        add_error(out, call->error);
    else if (!decoded->result)
        buffer_add(out, "<void>");
    else if (!call->library && call->result == 0 && decoded->returns_address)
        buffer_add_char(out, '0');
    else
        text_add_value(out, &text->options.style, decoded->result);

    if (decoded->note)
        add_note(out, text->options.style, decoded->note);
    if (text->options.durations) {
        buffer_add(out, " <");
        buffer_add_signed(out, (call->ended - call->began) / SECOND);
        add_microseconds(out, call->ended - call->began);
        buffer_add_char(out, '>');
    }
}

static void write_call_end(struct text_sink *text, const struct event *event)
{
    const struct call *call = event->call;
    struct text_call *view = call->view;
    struct line line = resume_call_line(text, event);

    if (call->state == CALL_RETURNED)
        text_add_arguments(line.out, &text->options.style, view->decoded->arguments, true,
                           &view->progress);
    else if (!view->progress.complete || view->decoded->expects_note)
        buffer_add(line.out, " <unfinished ...>");
    buffer_add(line.out, ") ");

    size_t column = column_of(line);
    if (column < text->options.result_column)
        buffer_add_repeated(line.out, ' ', text->options.result_column - column);
    buffer_add(line.out, "= ");
    if (call->state == CALL_RETURNED)
        add_result(text, line.out, call, view->decoded);
    else
        buffer_add_char(line.out, '?');
    end_line(line);
}

/* Ends the open line of a call that will not be resumed under this tid. */
static void abandon_line(struct log *log, const char *reason)
{
    struct line line = continue_line(log);

    buffer_add_format(line.out, " <%s ...>", reason);
    end_line(line);
}

static void on_call_end(struct text_sink *text, const struct event *event)
{
    struct text_call *view = event->call->view;

    decode_call_end(view->decoded, event->thread->source);
    if (event->call->state == CALL_DETACHED) {
        struct log *log = logs_get(text->logs, event->thread->tid);
        if (log->open_call == view)
            abandon_line(log, "detached");
    } else if (outcome_matches(text->outcomes, event->call, view->decoded->failed)) {
        write_call_end(text, event);
    }
    decode_call_release(&text->pool, view->decoded);
    free(view);
}

static void add_signal(struct buffer *out, int signal)
{
    const char *name = signal_name((uint64_t)signal);

    if (name)
        buffer_add(out, name);
    else
        buffer_add_signed(out, signal);
}

static void on_signal(struct text_sink *text, const struct event *event)
{
    struct line line = begin_line(text, event->thread->tid, event->time);

    buffer_add(line.out, "--- ");
    if (event->kind == EVENT_STOP) {
        buffer_add(line.out, "stopped by ");
        add_signal(line.out, event->stop_signal);
    } else {
        add_signal(line.out, event->signal->si_signo);
        buffer_add_char(line.out, ' ');
        text_add_value(line.out, &text->options.style,
                       decode_signal(&text->scratch, &text->pool.options, event->signal,
                                     event->thread->source));
        arena_reset(&text->scratch);
    }
    buffer_add(line.out, " ---");
    end_line(line);
}

static void forget_thread(struct text_sink *text, pid_t tid)
{
    text->thread_count--;
    logs_forget(text->logs, tid);
}

static void on_exec(struct text_sink *text, const struct event *event)
{
    pid_t former = event->exec.former_tid, tid = event->thread->tid;

    if (former == tid)
        return;

    struct log *log = logs_get(text->logs, former);
    if (log->open_call && log->open_call->tid == former) {
        auto_free char *reason = xasprintf("pid changed to %d", tid);
        abandon_line(log, reason);
    }
    forget_thread(text, former);
    if (!text->options.hide_thread_exec) {
        struct line line = begin_line(text, tid, event->time);
        buffer_add_format(line.out, "+++ superseded by execve in pid %d +++", former);
        end_line(line);
    }
}

static void on_thread_exit(struct text_sink *text, const struct event *event)
{
    int status = event->wait_status;

    if (WIFSIGNALED(status)) {
        struct line line = begin_line(text, event->thread->tid, event->time);
        buffer_add(line.out, "+++ killed by ");
        add_signal(line.out, WTERMSIG(status));
        buffer_add(line.out, WCOREDUMP(status) ? " (core dumped) +++" : " +++");
        end_line(line);
    } else if (!text->options.hide_exits) {
        struct line line = begin_line(text, event->thread->tid, event->time);
        buffer_add_format(line.out, "+++ exited with %d +++", WEXITSTATUS(status));
        end_line(line);
    }
    forget_thread(text, event->thread->tid);
}

static void handle(struct sink *sink, const struct event *event)
{
    struct text_sink *text = CONTAINER_OF(sink, struct text_sink, sink);

    switch (event->kind) {
    case EVENT_START:
        text->thread_count++;
        logs_get(text->logs, event->thread->tid); /* a silent thread has a file too */
        break;
    case EVENT_CALL_BEGIN:
        on_call_begin(text, event);
        break;
    case EVENT_CALL_END:
        on_call_end(text, event);
        break;
    case EVENT_SIGNAL:
    case EVENT_STOP:
        on_signal(text, event);
        break;
    case EVENT_EXEC:
        on_exec(text, event);
        break;
    case EVENT_EXIT:
        on_thread_exit(text, event);
        break;
    case EVENT_DETACH:
        forget_thread(text, event->thread->tid);
        break;
    }
}

static void finish(struct sink *sink)
{
    struct text_sink *text = CONTAINER_OF(sink, struct text_sink, sink);

    decode_pool_free(&text->pool);
    arena_free(&text->scratch);
    free(text);
}

struct sink *text_sink_new(struct logs *logs, const struct text_options *options,
                           const struct decode_options *decoding, enum outcome_filter outcomes)
{
    struct text_sink *text = NEW(struct text_sink);

    *text = (struct text_sink){.sink = {handle, finish},
                               .logs = logs,
                               .options = *options,
                               .outcomes = outcomes,
                               .pool.options = *decoding};
    return &text->sink;
}
