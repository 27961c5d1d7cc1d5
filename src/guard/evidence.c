/* Reads what the resident allocator knows of a block, and makes a full error of it. The program
 * may have overwritten any of that. */
#include "guard/state.h"

#include "proc/memory.h"
#include "stack/glimpse.h"

static bool read_owner(const struct guarded_heap *heap, remote_addr address,
                       struct suspect *suspect)
{
    slot_number number = 0;

    if (!range_holds(heap->pool, address) ||
        !RESIDENT_READ(heap, page_owners[(address - heap->pool.start) / POOL_PAGE], &number) ||
        number == 0 || number > MAX_SLOTS)
        return false;
    suspect->index = number - 1U;
    return RESIDENT_READ(heap, slots[suspect->index], &suspect->slot) &&
           suspect->slot.block.start != 0;
}

bool evidence_find_slot(const struct guarded_heap *heap, remote_addr address,
                        struct suspect *suspect)
{
    bool is_owned = read_owner(heap, address, suspect);
    struct suspect next;

    if ((is_owned && address < suspect->slot.guard) ||
        !read_owner(heap, address + POOL_PAGE, &next))
        return is_owned;
    if (!is_owned || next.slot.block.start - address <
                         address - (suspect->slot.block.start + suspect->slot.block.size))
        *suspect = next;
    return true;
}

remote_addr evidence_find_damage(const struct guarded_heap *heap, const struct slot *slot)
{
    uint8_t bytes[POOL_PAGE];

    for (unsigned which = 0; which < CANARIES; which++) {
        struct range canary = slot_canary(slot, which);
        size_t size = canary.size == 0 ? 0
                                       : memory_peek(heap->memory, canary.start, bytes,
                                                     MIN(canary.size, sizeof bytes));
        for (size_t i = 0; i < size; i++)
            if (bytes[i] != CANARY)
                return canary.start + i;
    }
    return 0;
}

static struct heap_moment recall(const struct guarded_thread *thread, const struct stack_copy *copy)
{
    const struct visit *visit = &copy->visit;
    struct innermost_frame frame =
        frame_at_entry(visit->function, visit->stack_pointer, visit->kept);
    auto_free struct glimpse *glimpse = glimpse_of_copy(
        thread->task->thread.tid, &frame, copy->bytes, MIN(copy->size, sizeof copy->bytes));

    if (copy->size == 0)
        return (struct heap_moment){0};
    return (struct heap_moment){
        copy->tid,
        glimpse_unwind_in(glimpse, thread->guard->options.unwinder, &thread->heap->maps)};
}

static void unwind(const struct guarded_thread *thread, struct heap_error *error,
                   const struct history *history, const struct innermost_frame *frame)
{
    struct process_view view = process_view_live(thread->task->thread.tid, &thread->heap->maps);

    heap_error_release(error);
    error->allocated = recall(thread, &history->allocated);
    error->freed = recall(thread, &history->freed);
    if (frame)
        error->fault = (struct heap_moment){
            view.tid, unwinder_walk(thread->guard->options.unwinder, &view, frame)};
}

/* A full pool makes the mappings slow to read, so the old ones serve to recognise a repeat. */
void evidence_report(struct guarded_thread *thread, struct heap_error error,
                     const struct suspect *suspect, const struct innermost_frame *frame)
{
    struct guarded_heap *heap = thread->heap;
    struct guard *guard = thread->guard;
    auto_buffer struct buffer name = {0};
    struct history history = {0};

    if (!thread->task->shown)
        return;
    if (suspect && RESIDENT_READ(heap, histories[suspect->index], &history)) {
        error.block = suspect->slot.block.start;
        error.size = suspect->slot.block.size;
        history.freed.size *= suspect->slot.state == SLOT_FREED;
    }
    if (heap->maps.mappings.count > 0)
        unwind(thread, &error, &history, frame);
    if (heap->maps.mappings.count == 0 || !map_get(&guard->seen, heap_error_hash(&error))) {
        maps_free(&heap->maps);
        heap->maps = maps_read(thread->task->thread.tid);
        unwind(thread, &error, &history, frame);
        map_put(&guard->seen, heap_error_hash(&error), guard);
    }
    proc_read_comm(thread->task->thread.pid, &name);
    error.pid = thread->task->thread.pid;
    error.process = buffer_text(&name);
    guard->options.found(guard->options.context, &error);
    heap_error_release(&error);
}
