/* Which stream a thread's events go to: one for all, or a file each. */
#ifndef OUTPUT_LOGS_H
#define OUTPUT_LOGS_H

#include "base/map.h"
#include "output/stream.h"

struct log {
    struct stream *stream;
    bool fresh; /* nothing has been written to it */

    /* For text: the call whose line is still open, and how long that line is. */
    struct text_call *open_call;
    size_t column;
};

struct logs {
    struct stream_set *streams;
    const char *prefix; /* of the files PREFIX.TID; NULL to use shared */
    struct log shared;
    struct map by_tid;
};

/* If a thread's file cannot be made, the set fails, and this gives the shared log. */
struct log *logs_get(struct logs *logs, pid_t tid);

/* The thread will have no more events. */
void logs_forget(struct logs *logs, pid_t tid);
void logs_free(struct logs *logs);

#endif
