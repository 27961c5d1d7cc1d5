/* Which stream a thread's events go to: one for all, or a file each. */
#ifndef OUTPUT_LOGS_H
#define OUTPUT_LOGS_H

#include "base/clock.h"
#include "base/map.h"
#include "output/stream.h"

/* For text: a line that a call has begun and not ended. */
struct open_line {
    pid_t tid;        /* 0 if there is none */
    const void *call; /* its view */
    size_t column;
    nanoseconds since;
};

struct log {
    struct stream *stream;
    bool fresh; /* nothing has been written to it */
    struct open_line open;
    struct buffer trailer; /* lines that follow the open one, however that ends */
};

static inline void log_end_line(struct log *log)
{
    buffer_add_char(&log->stream->buffer, '\n');
    if (log->trailer.length > 0)
        buffer_add_bytes(&log->stream->buffer, log->trailer.bytes, log->trailer.length);
    log->trailer.length = 0;
    log->open = (struct open_line){0};
}

/* Marks an open line as unfinished, and ends it. */
void log_break_line(struct log *log);

struct logs {
    struct stream_set *streams;
    const char *prefix; /* of the files PREFIX.TID; NULL to use shared */
    int directory;      /* a handle on theirs */
    struct log shared;
    struct map by_tid;
};

/* If a thread's file cannot be made, the set fails, and this gives the shared log. */
struct log *logs_get_separate(struct logs *logs, pid_t tid);

static inline struct log *logs_get(struct logs *logs, pid_t tid)
{
    return logs->prefix ? logs_get_separate(logs, tid) : &logs->shared;
}

/* A call that has run this long counts as blocked. */
#define BLOCKED_AFTER (500 * MILLISECOND)

/* Breaks the lines of blocked calls whose trailers are waiting. Returns when to ask again, or 0. */
nanoseconds logs_show_trailers(struct logs *logs);

/* The thread will have no more events. */
void logs_forget(struct logs *logs, pid_t tid);
void logs_free(struct logs *logs);

#endif
