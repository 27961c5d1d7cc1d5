/* The text sink's parts, to each other and to ltrace's sink. */
#ifndef OUTPUT_TEXT_SINK_H
#define OUTPUT_TEXT_SINK_H

#include "output/text.h"
#include "output/text_stack.h"

struct text_sink {
    struct sink sink;
    struct logs *logs;
    struct text_options options;
    unsigned statuses;
    struct decode_pool pool;
    struct arena scratch;
    size_t thread_count;
    nanoseconds previous_line;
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
void text_add_wall_time(const struct text_options *options, struct buffer *out, nanoseconds moment);
void text_add_indent(const struct text_options *options, struct buffer *out,
                     const struct call *call);

/* Since the moment that it was last asked about. */
nanoseconds text_time_since_line(struct text_sink *text, nanoseconds moment);

/* An empty line. One that was open is marked unfinished. */
struct line line_new(struct text_sink *text, pid_t tid);

/* A new line with its prefix. */
struct line line_begin(struct text_sink *text, const struct event *event);
struct line line_continue(struct log *log);

/* Writes all that stands between the last argument and the result. */
void line_close_arguments(const struct text_sink *text, struct line line);
void line_leave_open(const struct text_sink *text, struct line line, pid_t tid,
                     const struct call *call);
void line_end(struct line line);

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
