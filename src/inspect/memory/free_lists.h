/* The small blocks that glibc's malloc keeps for reuse, in a thread's cache or an arena's fast
 * bins. Their chunks pass for being in use. */
#ifndef INSPECT_MEMORY_FREE_LISTS_H
#define INSPECT_MEMORY_FREE_LISTS_H

#include "base/map.h"
#include "inspect/memory/chunks.h"

struct free_lists {
    struct snapshot *snapshot;
    struct map blocks; /* by address */
};

enum { THREAD_CACHE_BINS = 64 };

/* Whether a chunk has the size of a thread's cache: a count and a list for each bin. The counts
 * were bytes before glibc 2.30. */
static inline bool chunk_may_be_thread_cache(struct chunk chunk, size_t word)
{
    uint64_t counts = chunk.size - CHUNK_ALIGNMENT - THREAD_CACHE_BINS * word;

    return counts == THREAD_CACHE_BINS * sizeof(uint16_t) || counts == THREAD_CACHE_BINS;
}

/* Whether its block begins as one on a list does. So does one that was, and has not been written.
 */
bool chunk_may_be_listed(struct chunk_reader *reader, struct chunk chunk);

/* Adds nothing if the chunk turns out to be something else. */
void free_lists_add_thread_cache(struct free_lists *lists, struct chunk chunk);
void free_lists_add_arena(struct free_lists *lists, remote_addr arena);

/* The first arena is a variable of the C library, and is known by the top chunk that it points to.
 */
void free_lists_add_main_arena(struct free_lists *lists, remote_addr top);

/* For a chunk that may be listed. Past a limit on the lists' length, each such is taken to be. */
bool free_lists_have(const struct free_lists *lists, struct chunk chunk);

#endif
