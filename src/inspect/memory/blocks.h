/* The blocks of glibc's malloc in a snapshot. They are known by their layout, with no symbols, and
 * each heap is walked when it is first asked about. */
#ifndef INSPECT_MEMORY_BLOCKS_H
#define INSPECT_MEMORY_BLOCKS_H

#include "inspect/objects.h"

/* The snapshot and the objects must outlast them. */
struct blocks *blocks_new(struct snapshot *snapshot, struct objects *objects);
void blocks_free(struct blocks *blocks);

struct heap_block {
    remote_addr start; /* what malloc returned */
    uint64_t size;     /* what can be used, which may be more than was asked for */
    bool is_free;      /* then it may be several that have been merged */
};

bool blocks_find(struct blocks *blocks, remote_addr address, struct heap_block *block) MUST_CHECK;

/* Where a walk has broken off, at a header that makes no sense; 0 if none has. */
remote_addr blocks_damage(const struct blocks *blocks);

#endif
