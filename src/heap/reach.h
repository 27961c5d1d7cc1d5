/* The conservative scan: any aligned word that points into a block keeps it. */
#ifndef HEAP_REACH_H
#define HEAP_REACH_H

#include "heap/layout.h"

/* In the order in which they are tried. */
enum root_kind {
    ROOT_GLOBAL,
    ROOT_THREAD_LOCAL,
    ROOT_STACK,
    ROOT_REGISTER,
    ROOT_OLDER, /* than the attach or the fork */
    ROOT_OTHER,
};

struct root {
    enum root_kind kind;
    remote_addr address;
};

/* Estimates, if blocks are sampled. */
struct amount {
    uint64_t bytes;
    double blocks;
};

/* Of one origin. */
struct tally {
    struct amount lost, kept;
    struct root root; /* that keeps most of it, if any does */
    int64_t lead;     /* of that over the others */
};

/* Returns an array, for free, with a tally at each origin's id. */
struct tally *heap_reach(const struct tracked_heap *heap, struct layout *layout);

#endif
