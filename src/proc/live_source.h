/* A source that reads a stopped thread as it is now. */
#ifndef PROC_LIVE_SOURCE_H
#define PROC_LIVE_SOURCE_H

#include "event/event.h"

struct live_source {
    struct source source;
    const struct thread *thread;
    char comm[16];
    nanoseconds comm_expires;
};

void live_source_init(struct live_source *live, const struct thread *thread);

/* The name is cached briefly, and outlives the thread. Call this when it may have changed. */
void live_source_forget_comm(struct live_source *live);

#endif
