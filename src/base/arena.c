#include "base/arena.h"

/* Small at first, since each call in progress has an arena. */
enum { FIRST_BLOCK_SIZE = ARENA_LARGE_BLOCK_SIZE / 32 };

struct arena_block {
    struct arena_block *older;
    size_t size;
    alignas(max_align_t) char bytes[];
};

static void use_block(struct arena *arena, struct arena_block *block)
{
    arena->block = block;
    arena->next = block ? block->bytes : NULL;
    arena->end = block ? block->bytes + block->size : NULL;
}

void arena_grow(struct arena *arena, size_t size)
{
    size_t capacity = MAX(size, MIN(FIRST_BLOCK_SIZE + 2 * arena->used, ARENA_LARGE_BLOCK_SIZE));
    struct arena_block *block = xreallocarray(NULL, 1, sizeof *block + capacity);

    block->older = arena->block;
    block->size = capacity;
    use_block(arena, block);
}

void *arena_copy(struct arena *arena, const void *bytes, size_t size)
{
    char *copy = arena_alloc(arena, size + 1);
    if (size > 0)
        memcpy(copy, bytes, size);
    copy[size] = '\0';
    return copy;
}

void arena_reset(struct arena *arena)
{
    struct arena_block *block = arena->block;

    while (block && (block->older || block->size > FIRST_BLOCK_SIZE)) {
        struct arena_block *older = block->older;
        free(block);
        block = older;
    }
    use_block(arena, block);
    arena->used = 0;
}

void arena_free(struct arena *arena)
{
    arena_reset(arena);
    free(arena->block);
    *arena = (struct arena){0};
}
