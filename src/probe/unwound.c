/* Decides which calls have been left without a return. It must be certain: a call that merely lies
 * below the stack pointer may be waiting on a coroutine's stack, or for a signal handler. */
#include "probe/state.h"

#include "proc/memory.h"

enum {
    MIN_STACK_GAP = 128 << 20, /* the kernel keeps this free for the main stack to grow into */
    MAX_FRAMES_CHECKED = 8,    /* of those that the stack pointer is still below */
    MAX_HANDLERS = 64,
};

static void locate_main_stack(struct call_stack *stack, pid_t tid)
{
    auto_maps struct maps maps = maps_read(tid);

    for (size_t i = 1; i < maps.mappings.count; i++) {
        const struct mapping *mapping = &maps.mappings.items[i], *below = mapping - 1;
        if (strcmp(mapping->path, "[stack]") == 0) {
            stack->bottom = mapping->start - MIN(mapping->start - below->end, MIN_STACK_GAP);
            stack->top = mapping->end;
        }
    }
}

/* The C library puts a thread's stack between a guard page and the thread's own record. */
static void locate_thread_stack(struct call_stack *stack, pid_t tid)
{
    struct registers registers;

    if (!registers_read(tid, &registers))
        return;

    remote_addr record = arch_thread_pointer(stack->runner->space->abi, tid, &registers);
    auto_maps struct maps maps = maps_read_around(tid, record);
    const struct mapping *mapping = maps_find(&maps, record);
    const struct mapping *below = mapping ? maps_find(&maps, mapping->start - 1) : NULL;

    if (below && !below->readable) {
        stack->bottom = mapping->start;
        stack->top = record;
    }
}

bool frames_stack_holds(struct call_stack *stack, remote_addr address)
{
    const struct thread *thread = &stack->runner->task->thread;

    if (!stack->is_located)
        (thread->tid == thread->pid ? locate_main_stack : locate_thread_stack)(stack, thread->tid);
    stack->is_located = true;
    return address >= stack->bottom && address <= stack->top;
}

static bool are_on_same_stack(struct call_stack *stack, remote_addr a, remote_addr b)
{
    return (stack->goroutine || !stack->runner->space->has_inner_stacks) &&
           frames_stack_holds(stack, a) && frames_stack_holds(stack, b);
}

/* Neighbouring frames are checked with one read. */
struct window {
    remote_addr start;
    size_t size;
    uint8_t bytes[1024];
};

static bool has_lost_witness(const struct call_stack *stack, struct call_frame frame,
                             struct window *window)
{
    size_t word_size = stack->runner->space->abi->word_size;
    uint64_t word = 0;

    if (!frame.witness_address || stack->runner->task->replay_time) /* its memory has moved on */
        return false;
    if (frame.witness_address < window->start ||
        frame.witness_address + word_size > window->start + window->size) {
        window->start = frame.witness_address;
        window->size = memory_read_some(stack->runner->task->thread.tid, window->start,
                                        window->bytes, sizeof window->bytes);
    }
    if (window->size < word_size) /* the stack is gone, or else the thread is */
        return !task_was_killed(stack->runner->task) &&
               !memory_is_forbidden(stack->runner->task->thread.tid);
    memcpy(&word, window->bytes + (frame.witness_address - window->start), word_size);
    return word != frame.witness;
}

/* Ends the calls from this index on that lie at or below the address, on its stack. */
static void end_below(struct call_stack *stack, size_t first, remote_addr address)
{
    for (size_t i = stack->frames.count; i-- > first;) {
        const struct frame *frame = stack->frames.items[i];
        if (frame->handlers >= stack->handlers.count && frame->where.stack_pointer <= address &&
            are_on_same_stack(stack, frame->where.stack_pointer, address))
            frames_end(stack, i, CALL_UNWOUND);
    }
}

static bool is_abandoned(struct call_stack *stack, struct call_frame frame,
                         struct call_frame current, struct window *window)
{
    if (frame.stack_pointer == current.stack_pointer)
        return current.return_address != 0 && frame.return_address != current.return_address;
    if (frame.stack_pointer < current.stack_pointer)
        return are_on_same_stack(stack, frame.stack_pointer, current.stack_pointer) ||
               has_lost_witness(stack, frame, window);

    /* With no other sign, only the return address itself will do. Any other witness is a guess. */
    return frame.witness_address == frame.stack_pointer && has_lost_witness(stack, frame, window);
}

void frames_enter_handler(struct call_stack *stack, remote_addr stack_pointer)
{
    if (stack->handlers.count < MAX_HANDLERS)
        vector_push(&stack->handlers, stack_pointer);
}

void frames_leave_handlers(struct call_stack *stack, remote_addr stack_pointer)
{
    while (stack->handlers.count > 0 && *vector_last(&stack->handlers) < stack_pointer)
        stack->handlers.count--;
}

static void end_abandoned_from(struct call_stack *stack, size_t first, struct call_frame current)
{
    struct window window;
    size_t checked = 0;

    window.start = window.size = 0;
    for (size_t i = stack->frames.count; i-- > first && checked < MAX_FRAMES_CHECKED;) {
        const struct frame *frame = stack->frames.items[i];
        if (frame->handlers < stack->handlers.count)
            return;
        if (!is_abandoned(stack, frame->where, current, &window)) {
            checked++;
            continue;
        }
        end_below(stack, i + 1, frame->where.stack_pointer);
        frames_end(stack, i, CALL_UNWOUND);
    }
}

void frames_end_abandoned(struct call_stack *stack, struct call_frame current)
{
    frames_leave_handlers(stack, current.stack_pointer);
    end_abandoned_from(stack, 0, current);
}

void frames_end_newer(struct call_stack *stack, size_t index)
{
    end_abandoned_from(stack, index + 1, stack->frames.items[index]->where);
}

/* Whichever stack a handler runs on, it is left by a jump that does not land in its part of it. */
void frames_end_jumped(struct call_stack *stack, remote_addr from, remote_addr to)
{
    while (stack->handlers.count > 0 && (to < from || to > *vector_last(&stack->handlers))) {
        remote_addr top = stack->handlers.items[--stack->handlers.count];
        for (size_t i = stack->frames.count; i-- > 0;) {
            const struct frame *frame = stack->frames.items[i];
            if (frame->handlers <= stack->handlers.count)
                break;
            if (frame->where.stack_pointer >= from && frame->where.stack_pointer <= top)
                frames_end(stack, i, CALL_UNWOUND);
        }
    }
    end_below(stack, 0, to);
}
