/* Memory that is allocated piece by piece and released all at once. */
#ifndef BASE_ARENA_H
#define BASE_ARENA_H

#include "base/base.h"

/* A zeroed arena is empty and ready. */
struct arena {
    struct arena_block *block; /* the newest; it links to the older ones */
    char *next, *end;
    size_t used; /* bytes handed out */
};

/* Uninitialised memory, aligned for any type. */
void *arena_alloc(struct arena *arena, size_t size) __attribute__((returns_nonnull));
void *arena_zalloc(struct arena *arena, size_t size) __attribute__((returns_nonnull));

/* A copy with a NUL after it. */
void *arena_copy(struct arena *arena, const void *bytes, size_t size)
    __attribute__((returns_nonnull));

#define ARENA_NEW(arena, type) ((type *)arena_zalloc(arena, sizeof(type)))

/* Releases everything, but keeps one ordinary block for the next use. */
void arena_reset(struct arena *arena);
void arena_free(struct arena *arena);

#endif
