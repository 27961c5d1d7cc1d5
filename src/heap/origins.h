/* The distinct stacks that have called one allocator, and how much each has held over time. */
#ifndef HEAP_ORIGINS_H
#define HEAP_ORIGINS_H

#include "base/clock.h"
#include "base/map.h"
#include "base/vector.h"

/* From 1 up. */
typedef uint32_t origin_id;

/* Stands for a stack that was not taken. */
#define ORIGIN_UNTOLD UINT32_MAX

enum { EPOCHS = 16 };

struct origin_record {
    origin_id id;
    uint16_t depth;
    bool is_used; /* for origins_sweep */
    bool is_resized, is_mapping;
    uint64_t hash, live_bytes;
    nanoseconds first_seen;
    uint64_t peaks[EPOCHS]; /* the most that it held in each, or 0 if it did not allocate */
    remote_addr callers[];
};

/* A zeroed one is empty and ready. */
struct origins {
    struct map by_hash;
    VECTOR(struct origin_record *) by_id; /* less 1; NULL for one that has been swept */
    VECTOR(origin_id) unused_ids;

    /* Time passes only while the program allocates, so a leak is not excused by a pause. When the
     * epochs run out, they are joined in pairs. */
    nanoseconds latest, busy_time;
    unsigned joins, epoch;
};

struct origin_record *origins_intern(struct origins *origins, const remote_addr *callers,
                                     size_t depth);

static inline struct origin_record *origins_get(const struct origins *origins, origin_id id)
{
    return id - 1 < origins->by_id.count ? origins->by_id.items[id - 1] : NULL;
}

void origins_add_bytes(struct origins *origins, struct origin_record *origin, uint64_t bytes,
                       nanoseconds time);

/* Whether what it holds was still rising at the end, and had been for a good part of the time. */
bool origin_is_growing(const struct origins *origins, const struct origin_record *origin);

/* Frees those that are not marked as used, and unmarks the rest. */
void origins_sweep(struct origins *origins);
void origins_free(struct origins *origins);

#endif
