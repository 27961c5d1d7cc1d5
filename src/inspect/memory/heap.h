/* One run of glibc's chunks, which lie end to end, and an index of bounded size for finding them.
 */
#ifndef INSPECT_MEMORY_HEAP_H
#define INSPECT_MEMORY_HEAP_H

#include "inspect/memory/chunks.h"

struct heap {
    struct extent room;
    remote_addr arena; /* 0 for the first arena's, which lies at the program's break */
    bool is_certain;   /* it is known to be a heap of some allocator */

    /* From heap_walk. */
    struct extent chunks; /* empty if it is none of glibc's */
    remote_addr top;      /* its last chunk, which is free; 0 if the walk broke off before */
    VECTOR(remote_addr) landmarks;     /* a chunk now and then */
    VECTOR(struct chunk) maybe_caches; /* of threads */

    struct extent last_found;
};

/* The heap of an arena other than the first that holds the address, by its header. */
bool heap_of_arena(struct snapshot *snapshot, remote_addr address, struct heap *heap) MUST_CHECK;

void heap_walk(struct heap *heap, struct chunk_reader *reader);
void heap_free(struct heap *heap);

/* The chunk whose block holds the address. */
bool heap_find(struct heap *heap, struct chunk_reader *reader, remote_addr address,
               struct chunk *chunk) MUST_CHECK;

/* The most that such a heap can hold. Each begins at a multiple of that. */
static inline uint64_t arena_heap_limit(size_t word)
{
    return word == sizeof(uint64_t) ? 64 << 20 : 1 << 20;
}

#endif
