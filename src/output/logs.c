#include "output/logs.h"

#include <errno.h>

void log_break_line(struct log *log)
{
    if (log->open.tid != 0)
        buffer_add(&log->stream->buffer, " <unfinished ...>\n");
    log->open = (struct open_line){0};
}

struct log *logs_get(struct logs *logs, pid_t tid)
{
    if (!logs->prefix)
        return &logs->shared;

    struct log *log = map_get(&logs->by_tid, (uint64_t)tid);
    if (log)
        return log;

    auto_free char *path = xasprintf("%s.%d", logs->prefix, tid);
    struct stream *stream = stream_open(logs->streams, path);
    if (!stream) {
        stream_set_fail(logs->streams, path, errno);
        return &logs->shared;
    }
    log = NEW(struct log);
    *log = (struct log){.stream = stream, .fresh = true};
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
    free(log);
}

void logs_free(struct logs *logs)
{
    map_each(struct log, log, &logs->by_tid)
        free(log);
    map_free(&logs->by_tid);
}
