#include "output/logs.h"

#include "base/untrusted.h"

#include <errno.h>

void log_break_line(struct log *log)
{
    if (log->open.tid == 0)
        return;
    buffer_add(&log->stream->buffer, " <unfinished ...>");
    log_end_line(log);
}

static void show_trailer(struct log *log, nanoseconds now, nanoseconds *next)
{
    nanoseconds due = log->open.since + BLOCKED_AFTER;

    if (log->trailer.length == 0)
        return;
    if (now < due) {
        *next = MIN(*next ?: due, due);
        return;
    }
    log_break_line(log);
    stream_commit(log->stream);
}

nanoseconds logs_show_trailers(struct logs *logs)
{
    nanoseconds now = clock_now(), next = 0;

    show_trailer(&logs->shared, now, &next);
    map_each(struct log, log, &logs->by_tid)
        show_trailer(log, now, &next);
    return next;
}

static void log_free(struct log *log)
{
    buffer_free(&log->trailer);
    free(log);
}

struct log *logs_get_separate(struct logs *logs, pid_t tid)
{
    struct log *log = map_get(&logs->by_tid, (uint64_t)tid);

    if (log)
        return log;

    auto_free char *path = xasprintf("%s.%d", logs->prefix, tid);
    int fd = untrusted_create(logs->directory, basename(path), logs->streams->appends);
    if (fd < 0) {
        stream_set_fail(logs->streams, path, errno);
        return &logs->shared;
    }
    log = NEW(struct log);
    *log = (struct log){.stream = stream_adopt(logs->streams, fd, path), .fresh = true};
    map_put(&logs->by_tid, (uint64_t)tid, log);
    return log;
}

void logs_forget(struct logs *logs, pid_t tid)
{
    struct log *log = map_get(&logs->by_tid, (uint64_t)tid);

    if (!log)
        return;
    map_remove(&logs->by_tid, (uint64_t)tid);
    stream_close(log->stream);
    log_free(log);
}

void logs_free(struct logs *logs)
{
    map_each(struct log, log, &logs->by_tid)
        log_free(log);
    buffer_free(&logs->shared.trailer);
    map_free(&logs->by_tid);
    if (logs->prefix)
        cleanup_close(&logs->directory);
}
