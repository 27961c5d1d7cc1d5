/* Follows anonymous mappings, which unlike blocks can be given back in part. */
#include "heap/heap.h"

size_t heap_region_after(const struct tracked_heap *heap, remote_addr address)
{
    size_t low = 0, high = heap->regions.count;

    while (low < high) {
        size_t middle = (low + high) / 2;
        if (heap->regions.items[middle].extent.end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void insert(struct tracked_heap *heap, size_t index, struct heap_region region)
{
    vector_push(&heap->regions, region);

    struct heap_region *place = heap->regions.items + index;
    memmove(place + 1, place, (heap->regions.count - 1 - index) * sizeof region);
    *place = region;
}

static void cut(struct tracked_heap *heap, struct extent gone)
{
    for (size_t i = heap_region_after(heap, gone.start);
         i < heap->regions.count && heap->regions.items[i].extent.start < gone.end;) {
        struct heap_region below = heap->regions.items[i], above = below;
        struct origin_record *origin = origins_get(&heap->origins, below.origin);

        below.extent.end = MAX(below.extent.start, gone.start);
        above.extent.start = MIN(above.extent.end, gone.end);
        if (origin)
            origin->live_bytes -= above.extent.start - below.extent.end;
        vector_remove(&heap->regions, i);
        if (below.extent.start < below.extent.end)
            insert(heap, i++, below);
        if (above.extent.start < above.extent.end)
            insert(heap, i++, above);
    }
}

static struct extent pages_at(remote_addr address, uint64_t size)
{
    return (struct extent){address, address + align_up(size, (uint64_t)getpagesize())};
}

/* An mremap is taken to move the whole of a region, from its address on. */
void heap_unmap(struct tracked_heap *heap, const struct allocator_call *call)
{
    size_t index = heap_region_after(heap, call->old);

    if (call->old % MIN_PAGE_SIZE != 0 || index == heap->regions.count)
        return;

    struct heap_region found = heap->regions.items[index];
    if (call->allocator == ALLOCATOR_MUNMAP) {
        cut(heap, pages_at(call->old, call->size));
    } else if (found.extent.start <= call->old) {
        struct heap_region *moving = map_get(&heap->moving, call->old) ?: NEW(struct heap_region);
        *moving = (struct heap_region){{call->old, found.extent.end}, found.kind};
        map_put(&heap->moving, call->old, moving);
        cut(heap, moving->extent);
    }
}

static void add(struct tracked_heap *heap, const struct allocation *allocation,
                struct heap_region region)
{
    if (region.extent.start >= region.extent.end)
        return;
    cut(heap, region.extent);
    if (region.kind == REGION_PROGRAM) {
        struct origin_record *origin = heap_origin_of(heap, allocation->call);
        origin->is_mapping = true;
        origin->is_resized |= allocation->call->old != 0;
        origins_add_bytes(&heap->origins, origin, region.extent.end - region.extent.start,
                          allocation->time);
        region.origin = origin->id;
        heap->allocations++;
    }
    insert(heap, heap_region_after(heap, region.extent.start), region);
}

static void remap(struct tracked_heap *heap, const struct allocation *allocation)
{
    const struct allocator_call *call = allocation->call;
    auto_free struct heap_region *moving = map_get(&heap->moving, call->old);

    if (!moving)
        return;
    map_remove(&heap->moving, call->old);
    if (allocation->address != 0)
        moving->extent = pages_at(allocation->address, call->size);
    add(heap, allocation, *moving);
}

/* What the program only reserves takes no memory, and is not a block. */
void heap_map(struct tracked_heap *heap, const struct allocation *allocation)
{
    const struct allocator_call *call = allocation->call;
    struct extent extent = pages_at(allocation->address, call->size);

    if (call->allocator == ALLOCATOR_MREMAP)
        remap(heap, allocation);
    else if (allocation->address == 0)
        return;
    else if (allocation->is_internal)
        add(heap, allocation,
            (struct heap_region){extent, call->flags & MAP_STACK ? REGION_STACK : REGION_INTERNAL});
    else if (call->is_reservation)
        cut(heap, extent);
    else
        add(heap, allocation, (struct heap_region){extent, REGION_PROGRAM});
}
