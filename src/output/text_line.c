/* Begins, continues and ends the lines of a log. */
#include "output/text_sink.h"

#include <inttypes.h>

enum { NANOSECOND_DIGITS = 9, MAX_INDENTS = 60 };

static void add_fraction(struct buffer *out, nanoseconds time, unsigned digits)
{
    uint64_t fraction = (uint64_t)(time % SECOND);

    if (digits == 0)
        return;
    for (unsigned dropped = digits; dropped < NANOSECOND_DIGITS; dropped++)
        fraction /= 10;
    buffer_add_char(out, '.');
    buffer_add_digits(out, fraction, 10, digits);
}

void text_add_seconds(struct buffer *out, nanoseconds time, int width, unsigned digits)
{
    if (width > 0)
        buffer_add_format(out, "%*" PRId64, width, time / SECOND);
    else
        buffer_add_signed(out, time / SECOND);
    add_fraction(out, time, digits);
}

void text_add_wall_time(const struct text_options *options, struct buffer *out, nanoseconds moment)
{
    nanoseconds wall = clock_to_wall(moment);
    time_t seconds = wall / SECOND;
    struct tm local;

    if (options->time == TIME_UNIX)
        buffer_add_signed(out, seconds);
    else if (localtime_r(&seconds, &local))
        buffer_add_format(out, "%02d:%02d:%02d", local.tm_hour, local.tm_min, local.tm_sec);
    add_fraction(out, wall, options->time_digits);
    buffer_add_char(out, ' ');
}

nanoseconds text_time_since_line(struct text_sink *text, nanoseconds moment)
{
    nanoseconds passed = text->previous_line ? MAX(moment - text->previous_line, 0) : 0;

    text->previous_line = moment;
    return passed;
}

static void add_relative_time(struct text_sink *text, struct buffer *out, nanoseconds moment)
{
    bool after_wall_time = text->options.time != TIME_NONE;

    buffer_add(out, after_wall_time ? "(+" : "");
    text_add_seconds(out, text_time_since_line(text, moment), 6, text->options.relative_digits);
    buffer_add(out, after_wall_time ? ") " : " ");
}

static void add_tid(const struct text_sink *text, struct buffer *out, const struct thread *thread)
{
    bool bracketed = text->options.tid == TID_IF_SEVERAL;
    auto_buffer struct buffer comm = {0};

    if (text->pool.options.pids & SHOW_PID_COMM)
        thread->source->fact(thread->source, PHASE_EXIT, FACT_COMM, 0, &comm);
    buffer_add_format(out, bracketed ? "[pid %5d" : comm.length > 0 ? "%d" : "%-5d", thread->tid);
    if (comm.length > 0) {
        buffer_add_char(out, '<');
        quote_bytes(out, comm.bytes, comm.length, text->options.style.hex, "<>");
        buffer_add_char(out, '>');
    }
    buffer_add(out, bracketed ? "] " : " ");
}

static void add_location(const struct text_options *options, struct buffer *out,
                         struct location location, bool has_number)
{
    int width = 2 * (int)(location.abi ?: abis)->word_size;

    if (options->syscall_numbers && has_number)
        buffer_add_format(out, "[%4" PRIu64 "] ", location.syscall);
    else if (options->syscall_numbers)
        buffer_add(out, "[ ???] ");
    if (options->addresses && location.pc != 0)
        buffer_add_format(out, "[%0*" PRIx64 "] ", width, location.pc);
    else if (options->addresses)
        buffer_add_format(out, "[%.*s] ", width, "????????????????");
}

void text_add_indent(const struct text_options *options, struct buffer *out,
                     const struct call *call)
{
    buffer_add_repeated(out, ' ', options->indent * MIN(call->depth, MAX_INDENTS));
}

void text_add_prefix(struct text_sink *text, struct buffer *out, const struct thread *thread,
                     const struct call *call, nanoseconds moment)
{
    const struct text_options *options = &text->options;

    if (options->tid == TID_ALWAYS || (options->tid == TID_IF_SEVERAL && text->thread_count > 1))
        add_tid(text, out, thread);
    if (options->time != TIME_NONE)
        text_add_wall_time(options, out, moment);
    if (options->relative_time)
        add_relative_time(text, out, moment);
    if (call)
        add_location(options, out, (struct location){call->abi, call->number, call->return_address},
                     !call->library);
    else
        add_location(options, out, thread->location, thread->location.abi != NULL);
    if (call)
        text_add_indent(options, out, call);
}

struct line line_continue(struct log *log)
{
    return (struct line){log, &log->stream->buffer, log->stream->buffer.length};
}

struct line line_new(struct text_sink *text, pid_t tid)
{
    struct log *log = logs_get(text->logs, tid);

    log_break_line(log);
    return line_continue(log);
}

struct line line_begin(struct text_sink *text, const struct event *event)
{
    struct line line = line_new(text, event->thread->tid);

    text_add_prefix(text, line.out, event->thread,
                    event->kind == EVENT_CALL_END ? event->call : NULL, event->time);
    return line;
}

static size_t line_column(const struct text_sink *text, struct line line)
{
    size_t length = line.out->length - line.start;

    if (text->options.style.colored)
        length = color_visible_length(line.out->bytes + line.start, length);
    return line.log->open.column + length;
}

void line_close_arguments(const struct text_sink *text, struct line line)
{
    buffer_add(line.out, ") ");

    size_t column = line_column(text, line);
    if (column < text->options.result_column)
        buffer_add_repeated(line.out, ' ', text->options.result_column - column);
    buffer_add(line.out, "= ");
}

void line_leave_open(const struct text_sink *text, struct line line, pid_t tid,
                     const struct call *call)
{
    line.log->open = (struct open_line){tid, call->view, line_column(text, line), call->began};
    text_add_stack(&line.log->trailer, call->stack);
    stream_commit(line.log->stream);
}

void line_end(struct line line)
{
    log_end_line(line.log);
    stream_commit(line.log->stream);
}

void line_abandon(struct text_sink *text, pid_t tid, const char *reason)
{
    struct line line = line_continue(logs_get(text->logs, tid));

    if (line.log->open.tid != tid)
        return;
    buffer_add_format(line.out, " <%s ...>", reason);
    line_end(line);
}
