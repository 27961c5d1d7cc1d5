#include "heap/layout.h"

#include "arch/arch.h"

enum {
    LARGEST_FREED_HOLE = 64 << 10, /* a larger block may have been unmapped, and its place reused */
    MOST_CHUNKS_LISTED = 1 << 21,  /* the program waits meanwhile */
    CHUNK_STEP = 16,
};

static remote_addr end_of(const struct block *node)
{
    return node->address + MAX(node->size, 1);
}

static int compare_nodes(const void *left, const void *right)
{
    return COMPARE(((const struct block *)left)->address, ((const struct block *)right)->address);
}

static int compare_extents(const void *left, const void *right)
{
    return COMPARE(((const struct extent *)left)->start, ((const struct extent *)right)->start);
}

/* The index of the first that ends after the address. */
static size_t node_after(const struct block *nodes, size_t count, remote_addr address)
{
    size_t low = 0, high = count;

    while (low < high) {
        size_t middle = (low + high) / 2;
        if (nodes[middle].address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low - (low > 0 && end_of(&nodes[low - 1]) > address);
}

static size_t hole_after(const struct layout *layout, remote_addr address)
{
    size_t low = 0, high = layout->holes.count;

    while (low < high) {
        size_t middle = (low + high) / 2;
        if (layout->holes.items[middle].end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct block *layout_node_at(const struct layout *layout, remote_addr address)
{
    size_t index = node_after(layout->nodes.items, layout->nodes.count, address);

    return index < layout->nodes.count && layout->nodes.items[index].address <= address
               ? &layout->nodes.items[index]
               : NULL;
}

struct extent layout_next_gap(const struct layout *layout, struct extent within, bool skips_holes)
{
    while (within.start < within.end) {
        size_t hole = skips_holes ? hole_after(layout, within.start) : layout->holes.count;
        size_t node = node_after(layout->nodes.items, layout->nodes.count, within.start);
        struct extent next = {within.end, within.end};

        if (node < layout->nodes.count && layout->nodes.items[node].address < next.start)
            next = (struct extent){layout->nodes.items[node].address,
                                   end_of(&layout->nodes.items[node])};
        if (hole < layout->holes.count && layout->holes.items[hole].start <= next.start)
            next = layout->holes.items[hole];
        if (next.start > within.start)
            return (struct extent){within.start, next.start};
        within.start = next.end;
    }
    return (struct extent){0};
}

struct extent layout_used_stack(const struct layout *layout, const struct halted_thread *thread)
{
    const struct maps *maps = &layout->snapshot->maps;
    const struct innermost_frame *frame = &thread->frame;
    remote_addr top = frame->registers.values[arch_register_numbers(frame->abi).stack_pointer];
    const struct mapping *mapping = maps_find(maps, top);

    if (!mapping || layout_node_at(layout, top))
        return (struct extent){0};

    const struct mapping *guard = maps_find(maps, mapping->start - 1);
    remote_addr start = MAX(top - arch_red_zone, mapping->start);
    if (strcmp(mapping->path, "[stack]") == 0)
        return (struct extent){start, mapping->end};
    if (guard && !guard->readable && thread->thread_pointer - top < mapping->end - top)
        return (struct extent){start, thread->thread_pointer};
    return (struct extent){0};
}

static void add_hole(struct layout *layout, struct extent hole)
{
    struct extent *last = layout->holes.count > 0 ? vector_last(&layout->holes) : NULL;

    if (last && last->start <= hole.start && hole.start <= last->end)
        last->end = MAX(last->end, hole.end);
    else if (hole.start < hole.end)
        vector_push(&layout->holes, hole);
}

static void join_holes(struct layout *layout)
{
    size_t count = layout->holes.count;

    vector_sort(&layout->holes, compare_extents);
    layout->holes.count = 0;
    for (size_t i = 0; i < count; i++)
        add_hole(layout, layout->holes.items[i]);
}

/* What was freed is still free, provided that every allocation since has been seen. */
static void take_blocks(struct layout *layout, struct tracked_heap *heap, bool has_seen_all)
{
    layout->nodes.items = heap->blocks.slots;
    layout->nodes.capacity = heap->blocks.capacity;
    table_each(block, &heap->blocks) {
        if (block->freed_by == 0)
            layout->nodes.items[layout->nodes.count++] = *block;
        else if (has_seen_all && block->size <= LARGEST_FREED_HOLE)
            add_hole(layout, (struct extent){block->address, end_of(block)});
    }
    heap->blocks = (struct block_table){0};
    vector_sort(&layout->nodes, compare_nodes);
}

/* Among the first so many, which are in order. */
static bool has_node_in(const struct layout *layout, size_t sorted, struct extent extent)
{
    size_t index = node_after(layout->nodes.items, sorted, extent.start);

    return index < sorted && layout->nodes.items[index].address < extent.end;
}

static bool has_thread_in(const struct tracked_heap *heap, struct extent extent)
{
    vector_each(thread, &heap->threads)
        if (extent_compare(thread->thread_pointer, extent) == 0)
            return true;
    return false;
}

/* glibc keeps a dead thread's stack for another, with the thread's record in its last page. A
 * mapping that has blocks in it is an allocator's, whoever seemed to ask for it. */
static void add_regions(struct layout *layout, const struct tracked_heap *heap, size_t sorted,
                        bool is_complete)
{
    vector_each(region, &heap->regions) {
        struct extent extent = region->extent;
        if (region->kind == REGION_STACK && !has_thread_in(heap, extent))
            add_hole(layout, (struct extent){extent.start, extent.end - MIN_PAGE_SIZE});
        else if (region->kind == REGION_PROGRAM && !has_node_in(layout, sorted, extent) &&
                 maps_find(&layout->snapshot->maps, extent.start))
            vector_push(&layout->nodes,
                        (struct block){extent.start, extent.end - extent.start, region->origin});
        else if (region->kind == REGION_INTERNAL && is_complete)
            add_hole(layout, extent);
    }
}

/* Returns how many more may be listed. A heap's first chunk is within a page of its start. */
static size_t add_chunks(struct layout *layout, const struct mapping *mapping, size_t sorted,
                         size_t budget)
{
    size_t header = 2 * (size_t)layout->snapshot->abi->word_size;
    struct heap_block chunk;

    for (remote_addr at = mapping->start; at < mapping->end && budget > 0;) {
        if (!blocks_find(layout->chunks, at, &chunk)) {
            bool is_early = at - mapping->start < MIN_PAGE_SIZE;
            at = is_early ? at + CHUNK_STEP : align_up(at, MIN_PAGE_SIZE) + header;
            continue;
        }

        struct extent extent = {chunk.start, chunk.start + chunk.size};
        if (!chunk.is_free && !has_node_in(layout, sorted, extent)) {
            vector_push(&layout->nodes, (struct block){chunk.start, chunk.size});
            budget--;
        }
        add_hole(layout, (struct extent){extent.start - header, extent.end});
        at = align_up(MAX(extent.end, at + 1), CHUNK_STEP);
    }
    return budget;
}

static void add_allocator_memory(struct layout *layout, size_t sorted, bool is_complete)
{
    size_t budget = MOST_CHUNKS_LISTED;

    vector_each(mapping, &layout->snapshot->maps.mappings) {
        struct extent extent = {mapping->start, mapping->end};
        if (is_complete && strcmp(mapping->path, "[heap]") == 0 &&
            has_node_in(layout, sorted, extent))
            add_hole(layout, extent);
        else if (!is_complete && mapping->writable && mapping->inode == 0)
            budget = add_chunks(layout, mapping, sorted, budget);
    }
}

struct layout layout_make(struct tracked_heap *heap, struct snapshot *snapshot)
{
    bool has_seen_all = heap->listener->interval == 0 && !heap->has_gaps && !heap->is_resizing;
    bool is_complete = has_seen_all && !heap->has_older;
    struct layout layout = {snapshot, objects_new(snapshot)};

    layout.chunks = blocks_new(snapshot, layout.objects);
    take_blocks(&layout, heap, has_seen_all);

    size_t sorted = layout.nodes.count;
    add_regions(&layout, heap, sorted, is_complete);
    add_allocator_memory(&layout, sorted, is_complete);
    if (layout.nodes.count > sorted)
        vector_sort(&layout.nodes, compare_nodes);
    vector_each(thread, &heap->threads) {
        struct extent used = layout_used_stack(&layout, thread);
        if (used.start < used.end)
            add_hole(&layout,
                     (struct extent){maps_find(&snapshot->maps, used.start)->start, used.end});
    }
    join_holes(&layout);
    return layout;
}

void layout_free(struct layout *layout)
{
    blocks_free(layout->chunks);
    objects_free(layout->objects);
    vector_free(&layout->nodes);
    vector_free(&layout->holes);
}
