/* Memory that is allocated piece by piece and released all at once. */
#ifndef BASE_ARENA_H
#define BASE_ARENA_H

#include "base/base.h"

#include <stdalign.h>
#include <string.h>

#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
/* Each piece is a block of its own, so that ASan knows where it ends. */
enum { ARENA_GRAIN = 1, ARENA_LARGE_BLOCK_SIZE = 0 };
#else
enum { ARENA_GRAIN = alignof(max_align_t), ARENA_LARGE_BLOCK_SIZE = 64 << 10 };
#endif

/* A zeroed arena is empty and ready. */
struct arena {
    struct arena_block *block; /* the newest; it links to the older ones */
    char *next, *end;
    size_t used; /* bytes handed out */
};

void arena_grow(struct arena *arena, size_t size);

/* Uninitialised memory, aligned for any type. */
static inline void *arena_alloc(struct arena *arena, size_t size)
{
    size = align_up(size, ARENA_GRAIN);
    if (size >= (size_t)(arena->end - arena->next))
        arena_grow(arena, size);

    void *memory = arena->next;
    arena->next += size;
    arena->used += size;
    return memory;
}

static inline void *arena_zalloc(struct arena *arena, size_t size)
{
    return memset(arena_alloc(arena, size), 0, size);
}

/* A copy with a NUL after it. */
void *arena_copy(struct arena *arena, const void *bytes, size_t size)
    __attribute__((returns_nonnull));

#define ARENA_NEW(arena, type) ((type *)arena_zalloc(arena, sizeof(type)))

/* Releases everything, but keeps one ordinary block for the next use. */
void arena_reset(struct arena *arena);
void arena_free(struct arena *arena);

#endif
