#include "inspect/memory/blocks.h"

#include "inspect/memory/free_lists.h"
#include "inspect/memory/heap.h"
#include "inspect/memory/scan.h"
#include "proc/memory.h"

/* Anonymous mappings that adjoin. The kernel joins and splits them as it likes. */
struct tract {
    struct extent extent;
    bool is_break; /* known to be the memory that brk gives */

    /* Large blocks, which have mappings of their own. They are sought as far as is needed. */
    VECTOR(struct heap_block) large;
    remote_addr sought_to;
};

struct blocks {
    struct snapshot *snapshot;
    struct objects *objects;
    struct chunk_reader reader;
    VECTOR(struct tract) tracts; /* by address */
    struct map heaps;            /* by where their room starts */
    struct free_lists lists;
    bool has_lists;
    remote_addr damage;
};

static bool is_plain_memory(const struct mapping *mapping)
{
    return mapping->inode == 0 && mapping->writable && !mapping->shared &&
           strcmp(mapping->path, "[stack]") != 0;
}

struct blocks *blocks_new(struct snapshot *snapshot, struct objects *objects)
{
    struct blocks *blocks = NEW(struct blocks);

    blocks->snapshot = blocks->reader.snapshot = blocks->lists.snapshot = snapshot;
    blocks->objects = objects;
    blocks->reader.word = snapshot->abi->word_size;
    blocks->reader.window = memory_new_buffer(CHUNK_WINDOW_SIZE);
    vector_each(mapping, &snapshot->maps.mappings) {
        if (!is_plain_memory(mapping))
            continue;

        /* Without address randomisation, the break adjoins the executable's zeroed variables. */
        remote_addr start = MAX(mapping->start, objects_end(objects, mapping->start));
        if (start >= mapping->end)
            continue;
        if (blocks->tracts.count == 0 || vector_last(&blocks->tracts)->extent.end != start)
            vector_push(&blocks->tracts, (struct tract){{start}, .sought_to = start});
        vector_last(&blocks->tracts)->extent.end = mapping->end;
        vector_last(&blocks->tracts)->is_break |= strcmp(mapping->path, "[heap]") == 0;
    }
    return blocks;
}

void blocks_free(struct blocks *blocks)
{
    map_each(struct heap, heap, &blocks->heaps) {
        heap_free(heap);
        free(heap);
    }
    vector_each(tract, &blocks->tracts)
        vector_free(&tract->large);
    vector_free(&blocks->tracts);
    map_free(&blocks->heaps);
    map_free(&blocks->lists.blocks);
    free(blocks->reader.window);
    free(blocks);
}

remote_addr blocks_damage(const struct blocks *blocks)
{
    return blocks->damage;
}

static struct heap *walk_once(struct blocks *blocks, struct heap wanted)
{
    struct heap *heap = map_get(&blocks->heaps, wanted.room.start);

    if (heap)
        return heap;
    heap = NEW(struct heap);
    *heap = wanted;
    heap_walk(heap, &blocks->reader);
    map_put(&blocks->heaps, heap->room.start, heap);
    if (heap->chunks.end != 0 && heap->top == 0)
        blocks->damage = heap->chunks.end;
    return heap;
}

/* Only /proc and our own cores name the break, so any tract might be it. */
static struct heap *heap_at(struct blocks *blocks, const struct tract *tract, remote_addr address)
{
    uint64_t limit = arena_heap_limit(blocks->reader.word);
    struct heap *known = map_get(&blocks->heaps, address / limit * limit), heap;

    if (known && extent_compare(address, known->room) == 0)
        return known;
    if (tract->is_break || !heap_of_arena(blocks->snapshot, address, &heap))
        heap = (struct heap){tract->extent, .is_certain = tract->is_break};
    return walk_once(blocks, heap);
}

static void gather_lists(struct blocks *blocks)
{
    uint64_t limit = arena_heap_limit(blocks->reader.word);

    blocks->has_lists = true;
    vector_each(tract, &blocks->tracts) {
        heap_at(blocks, tract, tract->extent.start);
        for (struct extent data = {.end = tract->extent.start};
             (data = snapshot_next_data(blocks->snapshot,
                                        (struct extent){data.end, tract->extent.end}))
                 .end != 0;)
            for (remote_addr at = align_up(data.start, limit);
                 at - data.start < data.end - data.start; at += limit)
                heap_at(blocks, tract, at);
    }
    map_each(const struct heap, heap, &blocks->heaps) {
        vector_each(cache, &heap->maybe_caches)
            free_lists_add_thread_cache(&blocks->lists, *cache);
        if (heap->arena != 0)
            free_lists_add_arena(&blocks->lists, heap->arena);
        else if (heap->top != 0)
            free_lists_add_main_arena(&blocks->lists, heap->top);
    }
}

static bool is_free(struct blocks *blocks, const struct heap *heap, struct chunk chunk)
{
    remote_addr end = chunk.start + chunk.size;

    if (chunk.start == heap->top)
        return true;

    /* In this order, a walk never has to read backwards. */
    bool may_be_listed = chunk_may_be_listed(&blocks->reader, chunk);
    if (end < heap->chunks.end &&
        !(chunk_read_ahead(&blocks->reader, end).flags & CHUNK_FOLLOWS_USED))
        return true;
    if (!may_be_listed)
        return false;
    if (!blocks->has_lists)
        gather_lists(blocks);
    return free_lists_have(&blocks->lists, chunk);
}

/* Such a chunk gives its distance from the start of its mapping, in place of a previous size. */
static bool is_mapped_chunk(struct chunk chunk, remote_addr page, remote_addr end)
{
    return chunk.flags == CHUNK_IS_MAPPED && chunk.previous_size == chunk.start - page &&
           chunk.size > 0 && chunk.size <= end - chunk.start &&
           (chunk.start + chunk.size) % MIN_PAGE_SIZE == 0;
}

/* For an aligned block, a second header has been written further on. */
static struct heap_block large_block(struct blocks *blocks, struct chunk chunk, remote_addr page)
{
    remote_addr end = chunk.start + chunk.size;
    size_t header = 2 * blocks->reader.word;

    for (uint64_t alignment = 2 * CHUNK_ALIGNMENT; alignment < end - page && alignment != 0;
         alignment *= 2) {
        struct chunk aligned = chunk_read(blocks->snapshot, align_up(page + 1, alignment) - header);
        if (is_mapped_chunk(aligned, page, end) && aligned.start + aligned.size == end)
            chunk = aligned;
    }
    return (struct heap_block){chunk.start + header, chunk.size - header};
}

static void seek_large_blocks(struct blocks *blocks, struct tract *tract, remote_addr through)
{
    for (struct extent data = {0}; tract->sought_to <= through;) {
        if (tract->sought_to >= data.end) {
            data = snapshot_next_data(blocks->snapshot,
                                      (struct extent){tract->sought_to, tract->extent.end});
            tract->sought_to = data.end != 0 ? data.start : tract->extent.end;
            continue;
        }

        remote_addr page = tract->sought_to;
        struct chunk chunk = chunk_read(blocks->snapshot, chunk_align(page, blocks->reader.word));
        tract->sought_to += MIN(MIN_PAGE_SIZE, tract->extent.end - page);
        if (is_mapped_chunk(chunk, page, tract->extent.end)) {
            vector_push(&tract->large, large_block(blocks, chunk, page));
            tract->sought_to = chunk.start + chunk.size;
        }
    }
}

static int compare_to_tract(const void *address, const void *tract)
{
    return extent_compare(*(const remote_addr *)address, ((const struct tract *)tract)->extent);
}

static int compare_to_block(const void *address, const void *item)
{
    const struct heap_block *block = item;

    return extent_compare(*(const remote_addr *)address,
                          (struct extent){block->start, block->start + block->size});
}

bool blocks_find(struct blocks *blocks, remote_addr address, struct heap_block *block)
{
    struct tract *tract = vector_search(&blocks->tracts, &address, compare_to_tract);
    size_t word = blocks->reader.word;
    struct chunk chunk;

    if (!tract)
        return false;

    struct heap *heap = heap_at(blocks, tract, address);
    if (heap_find(heap, &blocks->reader, address, &chunk)) {
        *block = (struct heap_block){chunk.start + 2 * word, chunk.size - word,
                                     is_free(blocks, heap, chunk)};
        return true;
    }
    if (heap->is_certain && extent_compare(address, heap->room) == 0)
        return false;
    seek_large_blocks(blocks, tract, address);

    const struct heap_block *large = vector_search(&tract->large, &address, compare_to_block);
    if (large)
        *block = *large;
    return large;
}
