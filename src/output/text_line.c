/* Begins, continues and ends the lines of a log. */
#include "output/text_sink.h"

#include <inttypes.h>

enum { NANOSECOND_DIGITS = 9, MAX_INDENTS = 60, TID_WIDTH = 5 };

static void add_fraction(struct buffer *out, nanoseconds time, unsigned digits)
{
    if (digits == 0)
        return;
    buffer_add_char(out, '.');
    buffer_add_digits(out, (uint64_t)(time % SECOND), 10, NANOSECOND_DIGITS);
    out->length -= NANOSECOND_DIGITS - digits;
}

void text_add_seconds(struct buffer *out, nanoseconds time, int width, unsigned digits)
{
    if (width > 0)
        buffer_add_aligned(out, (uint64_t)(time / SECOND), (unsigned)width);
    else
        buffer_add_signed(out, time / SECOND);
    add_fraction(out, time, digits);
}

void text_add_wall_time(struct text_sink *text, struct buffer *out, nanoseconds moment)
{
    nanoseconds wall = wall_clock_at(&text->clock, moment);

    if (text->options.time == TIME_UNIX)
        buffer_add_signed(out, wall / SECOND);
    else
        wall_clock_add_second(&text->clock, out, wall, localtime_r, "%T");
    add_fraction(out, wall, text->options.time_digits);
    buffer_add_char(out, ' ');
}

nanoseconds text_time_since_line(struct text_sink *text, nanoseconds moment)
{
    nanoseconds passed = text->previous_line ? MAX(moment - text->previous_line, 0) : 0;

    text->previous_line = moment;
    return passed;
}

static OUT_OF_LINE void add_relative_time(struct text_sink *text, struct buffer *out,
                                          nanoseconds moment)
{
    bool after_wall_time = text->options.time != TIME_NONE;

    buffer_add(out, after_wall_time ? "(+" : "");
    text_add_seconds(out, text_time_since_line(text, moment), 6, text->options.relative_digits);
    buffer_add(out, after_wall_time ? ") " : " ");
}

static OUT_OF_LINE bool add_comm(const struct text_sink *text, struct buffer *out,
                                 const struct thread *thread)
{
    auto_buffer struct buffer comm = {0};

    thread->source->fact(thread->source, PHASE_EXIT, FACT_COMM, 0, &comm);
    if (comm.length == 0)
        return false;
    buffer_add_char(out, '<');
    quote_bytes(out, comm.bytes, comm.length, text->options.style.hex, "<>");
    buffer_add_char(out, '>');
    return true;
}

static OUT_OF_LINE void add_tid(const struct text_sink *text, struct buffer *out,
                                const struct thread *thread)
{
    bool bracketed = text->options.tid == TID_IF_SEVERAL;
    size_t start = out->length;

    if (bracketed)
        buffer_add(out, "[pid ");
    buffer_add_aligned(out, (uint64_t)thread->tid, bracketed ? TID_WIDTH : 0);

    bool named = (text->pool.options.pids & SHOW_PID_COMM) && add_comm(text, out, thread);
    if (bracketed)
        buffer_add_char(out, ']');
    while (!named && out->length - start < TID_WIDTH)
        buffer_add_char(out, ' ');
    buffer_add_char(out, ' ');
}

static OUT_OF_LINE void add_location(const struct text_options *options, struct buffer *out,
                                     const struct thread *thread, const struct call *call)
{
    struct location location =
        call ? (struct location){call->abi, call->number, call->return_address} : thread->location;
    bool has_number = call ? !call->library : location.abi != NULL;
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
        text_add_wall_time(text, out, moment);
    if (options->relative_time)
        add_relative_time(text, out, moment);
    if (options->syscall_numbers || options->addresses)
        add_location(options, out, thread, call);
    if (call && call->depth > 0)
        text_add_indent(options, out, call);
}

struct line line_begin(struct text_sink *text, const struct event *event)
{
    struct line line = line_new(text, event->thread->tid);

    text_add_prefix(text, line.out, event->thread,
                    event->kind == EVENT_CALL_END ? event->call : NULL, event->time);
    return line;
}

void line_abandon(struct text_sink *text, pid_t tid, const char *reason)
{
    struct line line = line_continue(logs_get(text->logs, tid));

    if (line.log->open.tid != tid)
        return;
    buffer_add_format(line.out, " <%s ...>", reason);
    line_end(line);
}
