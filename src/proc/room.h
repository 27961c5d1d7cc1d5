/* Finds unmapped addresses in a process, for code of ours that must lie near its own. */
#ifndef PROC_ROOM_H
#define PROC_ROOM_H

#include "base/base.h"

struct room_request {
    remote_addr lowest, highest; /* where the code may begin */
    size_t size;
    bool may_cramp_heap;
};

struct room {
    remote_addr start, end; /* the pages to map, which may hold more than was asked for */
    remote_addr place;      /* for the code; 0 if there is no room */
};

/* The nearest to the middle of what is asked for. */
struct room room_find(pid_t tid, struct room_request request);

#endif
