/* The places where descriptors are opened, each known by its stack. */
#ifndef REPORT_LEAKS_SITES_H
#define REPORT_LEAKS_SITES_H

#include "base/clock.h"
#include "base/map.h"
#include "event/stack.h"

struct site {
    struct stack *stack;      /* NULL for the one that stands for all unknown places */
    size_t users;             /* it may be forgotten while it has none */
    nanoseconds longest_life; /* of the descriptors from here that were closed */
};

/* A zeroed set is ready. */
struct sites {
    struct map by_hash;
    struct site unknown;
    size_t size;           /* in bytes */
    size_t misses_to_skip; /* before the next search for room */
};

/* stack may be NULL. */
struct site *sites_find(struct sites *sites, const struct stack *stack);
void sites_free(struct sites *sites);

#endif
