/* A source that reads a stopped thread as it is now. */
#ifndef PROC_LIVE_SOURCE_H
#define PROC_LIVE_SOURCE_H

#include "proc/sockets.h"

struct live_source {
    struct source source;
    const struct thread *thread;

    /* Answers for library calls, as source.fact does; NULL where there are none. */
    bool (*library_fact)(struct live_source *live, enum fact fact, struct buffer *out);

    char comm[16];
    nanoseconds comm_expires;
    enum { NAMESPACE_UNKNOWN, NAMESPACE_OURS, NAMESPACE_OTHER } namespace; /* of its pids */
    struct peer_memory peers;
};

void live_source_init(struct live_source *live, const struct thread *thread);

/* The name is cached briefly, and outlives the thread. Call this when it may have changed. */
void live_source_forget_comm(struct live_source *live);

#endif
