#include "heap/heap.h"

#include "arch/arch.h"
#include "desc/lookup.h"

enum { FIRST_SWEEP = 1 << 15 };

struct tracked_heap *heap_open(struct heap_listener *listener, pid_t pid, bool is_whole)
{
    struct tracked_heap *heap = NEW(struct tracked_heap);

    *heap = (struct tracked_heap){listener, pid, clock_now(), .has_older = !is_whole,
                                  .sweep_at = FIRST_SWEEP};
    return heap;
}

void heap_close(struct tracked_heap *heap)
{
    map_each(struct heap_region, region, &heap->moving)
        free(region);
    map_free(&heap->moving);
    free(heap->blocks.slots);
    vector_free(&heap->regions);
    vector_free(&heap->threads);
    origins_free(&heap->origins);
    names_free(&heap->names);
    free(heap);
}

static void mark_used(const struct tracked_heap *heap, origin_id id)
{
    struct origin_record *origin = origins_get(&heap->origins, id);

    if (origin)
        origin->is_used = true;
}

static void sweep(struct tracked_heap *heap)
{
    table_each(block, &heap->blocks) {
        mark_used(heap, block->origin);
        mark_used(heap, block->freed_by);
    }
    vector_each(region, &heap->regions)
        mark_used(heap, region->origin);
    origins_sweep(&heap->origins);
    heap->sweep_at = FIRST_SWEEP + heap->origins.by_hash.count * 3 / 2 + heap->blocks.used / 64;
}

struct origin_record *heap_origin_of(struct tracked_heap *heap, const struct allocator_call *call)
{
    if (heap->origins.by_hash.count >= heap->sweep_at)
        sweep(heap);
    return origins_intern(&heap->origins, call->callers, call->depth);
}

void heap_release_block(struct tracked_heap *heap, struct block *block, origin_id freed_by)
{
    struct origin_record *origin = origins_get(&heap->origins, block->origin);

    if (origin)
        origin->live_bytes -= heap_weight(heap, block->size);
    block->freed_by = freed_by;
}

bool heap_on_released(struct tracked_heap *heap, const struct allocator_call *call,
                      pid_t tid UNUSED)
{
    if (allocator_maps(call->allocator)) {
        heap_unmap(heap, call);
        return false;
    }

    struct block *block = table_find(&heap->blocks, call->old);
    if (!block || block->freed_by != 0)
        return false;
    heap_release_block(heap, block, ORIGIN_UNTOLD);
    return true;
}

/* A realloc to no size may free its block and return nothing. */
static remote_addr undo_release(struct tracked_heap *heap, const struct allocator_call *call)
{
    struct block *block = call->size > 0 ? table_find(&heap->blocks, call->old) : NULL;

    if (!block || block->freed_by == 0)
        return 0;

    struct origin_record *origin = origins_get(&heap->origins, block->origin);
    if (origin)
        origin->live_bytes += heap_weight(heap, block->size);
    block->freed_by = 0;
    return block->address;
}

remote_addr heap_on_allocated(struct tracked_heap *heap, const struct allocation *allocation)
{
    const struct allocator_call *call = allocation->call;

    if (allocator_maps(call->allocator)) {
        heap_map(heap, allocation);
        return 0;
    }
    if (allocation->address == 0)
        return undo_release(heap, call);

    struct origin_record *origin = heap_origin_of(heap, call);
    struct block *block = table_claim(&heap->blocks, allocation->address);
    if (block->freed_by == 0)
        heap_release_block(heap, block, ORIGIN_UNTOLD);
    *block = (struct block){allocation->address, call->size, origin->id};
    origin->is_resized |= call->old != 0;
    origins_add_bytes(&heap->origins, origin, heap_weight(heap, call->size), allocation->time);
    heap->allocations++;
    return block->address;
}

static void on_unwound(struct tracked_heap *heap, const struct stack *stack)
{
    names_note(&heap->names, stack);
}

static void on_missed(struct tracked_heap *heap)
{
    heap->has_gaps = true;
}

/* One that ends by itself takes its stack with it. The others are cut short with their process. */
static bool has_finished(const struct abi *abi, const struct registers *registers)
{
    const struct call_desc *call =
        abi_syscall_by_number(abi, (uint64_t)registers_syscall_number(registers));

    return call && strcmp(call->name, "exit") == 0;
}

static void on_thread_halted(struct tracked_heap *heap, pid_t tid, bool is_resizing)
{
    struct halted_thread thread;
    struct registers registers;

    heap->is_resizing |= is_resizing;
    if (!registers_read(tid, &registers) || !arch_read_frame(tid, &thread.frame) ||
        has_finished(thread.frame.abi, &registers))
        return;
    thread.thread_pointer = arch_thread_pointer(thread.frame.abi, tid, &registers);
    vector_push(&heap->threads, thread);
}

struct heap_listener heap_listener(uint32_t interval, uint16_t depth)
{
    return (struct heap_listener){.interval = interval,
                                  .depth = depth,
                                  .release_depth = 1,
                                  .open = heap_open,
                                  .unwound = on_unwound,
                                  .released = heap_on_released,
                                  .allocated = heap_on_allocated,
                                  .missed = on_missed,
                                  .thread_halted = on_thread_halted,
                                  .close = heap_close};
}
