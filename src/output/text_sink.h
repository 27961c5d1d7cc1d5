/* The text sink's parts, to each other and to ltrace's sink. */
#ifndef OUTPUT_TEXT_SINK_H
#define OUTPUT_TEXT_SINK_H

#include "output/text.h"
#include "output/text_stack.h"
#include "output/wall_clock.h"

struct text_sink {
    struct sink sink;
    struct logs *logs;
    struct text_options options;
    struct text_style result_style; /* a result has one color throughout */
    unsigned statuses;
    struct decode_pool pool;
    struct arena scratch;
    size_t thread_count;
    nanoseconds previous_line;
    struct wall_clock clock;
    struct map errors; /* by errno: its name and explanation, which strerror is slow to find */
};

/* text.c */
void text_add_signal(struct buffer *out, int signal);

/* text_line.c */

/* Writing to a log. The bytes of its line from start onwards are still in the buffer. */
struct line {
    struct log *log;
    struct buffer *out;
    size_t start;
};

/* call is NULL for a line about anything else. */
void text_add_prefix(struct text_sink *text, struct buffer *out, const struct thread *thread,
                     const struct call *call, nanoseconds moment);
void text_add_seconds(struct buffer *out, nanoseconds time, int width, unsigned digits);
void text_add_wall_time(struct text_sink *text, struct buffer *out, nanoseconds moment);
void text_add_indent(const struct text_options *options, struct buffer *out,
                     const struct call *call);

/* Since the moment that it was last asked about. */
nanoseconds text_time_since_line(struct text_sink *text, nanoseconds moment);

static inline struct line line_continue(struct log *log)
{
    return (struct line){log, &log->stream->buffer, log->stream->buffer.length};
}

/* An empty line. One that was open is marked unfinished. */
static inline struct line line_new(struct text_sink *text, pid_t tid)
{
    struct log *log = logs_get(text->logs, tid);

    if (log->open.tid != 0)
        log_break_line(log);
    return line_continue(log);
}

/* A new line with its prefix. */
struct line line_begin(struct text_sink *text, const struct event *event);

static inline size_t line_column(const struct text_sink *text, struct line line)
{
    size_t length = line.out->length - line.start;

    if (text->options.style.colored)
        length = color_visible_length(line.out->bytes + line.start, length);
    return line.log->open.column + length;
}

/* Writes all that stands between the last argument and the result. */
static inline void line_close_arguments(const struct text_sink *text, struct line line)
{
    buffer_add(line.out, ") ");

    size_t column = line_column(text, line);
    if (column < text->options.result_column)
        buffer_add_repeated(line.out, ' ', text->options.result_column - column);
    buffer_add(line.out, "= ");
}

static inline void line_leave_open(const struct text_sink *text, struct line line, pid_t tid,
                                   const struct call *call)
{
    line.log->open = (struct open_line){tid, call->view, line_column(text, line), call->began};
    if (call->stack)
        text_add_stack(&line.log->trailer, call->stack);
    stream_commit(line.log->stream);
}

static inline void line_end(struct line line)
{
    log_end_line(line.log);
    stream_commit(line.log->stream);
}

/* Ends the thread's open line, if it has one, since its call will not be resumed under that id. */
void line_abandon(struct text_sink *text, pid_t tid, const char *reason);

/* text_call.c */
void text_on_call_begin(struct text_sink *text, const struct event *event);
void text_on_call_end(struct text_sink *text, const struct event *event);

/* Gives up waiting to see how a call ends, and treats it as detached from this thread. */
void text_release_call(struct text_sink *text, const struct call *call, pid_t tid);

/* text_dump.c */
void text_dump_transfer(struct text_sink *text, const struct event *event);

#endif
