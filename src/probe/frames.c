#include "probe/state.h"

#include "proc/memory.h"

/* A goroutine's record begins with the bounds of its stack. */
static bool read_go_bounds(const struct probed *probed, remote_addr goroutine, uint64_t bounds[2])
{
    return goroutine != 0 &&
           memory_read(probed->task->thread.tid, goroutine, bounds, 2 * sizeof *bounds);
}

static void move_stack(struct call_stack *stack, remote_addr bottom, remote_addr top)
{
    for (size_t i = 0; top != stack->top && i < stack->frames.count; i++) {
        struct call_frame *where = &stack->frames.items[i]->where;
        where->stack_pointer += top - stack->top;
        where->witness_address += where->witness_address ? top - stack->top : 0;
    }
    stack->bottom = bottom;
    stack->top = top;
    stack->is_located = true;
}

struct call_stack *frames_of(struct probed *probed, const struct registers *registers, bool in_go)
{
    struct space *space = probed->space;
    remote_addr goroutine = in_go ? arch_goroutine(space->abi, registers) : 0;
    uint64_t bounds[2];

    /* The runtime's assembly, and C, have other uses for that register. */
    if (!read_go_bounds(probed, goroutine, bounds) || registers_sp(registers) < bounds[0] ||
        registers_sp(registers) > bounds[1])
        return &probed->stack;

    struct call_stack *stack = map_get(&space->goroutines, goroutine);
    if (!stack) {
        stack = NEW(struct call_stack);
        stack->goroutine = goroutine;
        map_put(&space->goroutines, goroutine, stack);
    }
    stack->runner = probed;
    move_stack(stack, bounds[0], bounds[1]);
    return stack;
}

static void free_stack(struct call_stack *stack)
{
    vector_free(&stack->frames);
    vector_free(&stack->handlers);
    map_free(&stack->active);
    free(stack->spare);
}

void frames_tidy(struct call_stack *stack)
{
    if (stack->goroutine == 0 || stack->frames.count > 0)
        return;
    map_remove(&stack->runner->space->goroutines, stack->goroutine);
    free_stack(stack);
    free(stack);
}

/* The newest of the frames before this index that a call with this stack pointer is inside. Those
 * below it have been left by a jump, or are on a coroutine's stack. */
static struct frame *find_parent(const struct call_stack *stack, size_t index,
                                 remote_addr stack_pointer, size_t handlers)
{
    while (index-- > 0) {
        struct frame *frame = stack->frames.items[index];
        if ((frame->where.stack_pointer >= stack_pointer || frame->handlers < handlers) &&
            !frame->is_suspended && !frame->target.is_resolver)
            return frame;
    }
    return NULL;
}

unsigned frames_depth_at(const struct call_stack *stack, remote_addr stack_pointer)
{
    const struct frame *parent =
        find_parent(stack, stack->frames.count, stack_pointer, stack->handlers.count);

    return parent ? parent->call.depth + 1 : 0;
}

/* Returns the new count. */
static uintptr_t count_active(struct call_stack *stack, const struct call *call, int change)
{
    uint64_t key = (uintptr_t)call->name;
    uintptr_t count = (uintptr_t)map_get(&stack->active, key) + (uintptr_t)change;

    if (count > 0)
        map_put(&stack->active, key, (void *)count);
    else
        map_remove(&stack->active, key);
    return count;
}

static void report(const struct call_stack *stack, struct frame *frame, enum event_kind kind)
{
    if (!frame->target.is_resolver)
        task_report_call(stack->runner->task, kind, &frame->call);
}

struct frame *frames_new(struct call_stack *stack)
{
    struct frame *frame = stack->spare ?: NEW(struct frame);

    stack->spare = NULL;
    frame->is_suspended = frame->is_rewound = false;
    return frame;
}

void frames_push(struct call_stack *stack, struct frame *frame)
{
    frame->handlers = stack->handlers.count;
    frame->call.depth = frames_depth_at(stack, frame->where.stack_pointer);
    frame->call.is_recursive = count_active(stack, &frame->call, 1) > 1;
    frame->call.began = task_now(stack->runner->task);
    vector_push(&stack->frames, frame);
    report(stack, frame, EVENT_CALL_BEGIN);
}

void frames_end(struct call_stack *stack, size_t index, enum call_state state)
{
    struct frame *frame = stack->frames.items[index];
    struct frame *parent = find_parent(stack, index, frame->where.stack_pointer, frame->handlers);

    vector_remove(&stack->frames, index);
    count_active(stack, &frame->call, -1);
    frame->call.state = state;
    frame->call.ended = task_now(stack->runner->task);
    if (parent && !frame->target.is_resolver && !frame->is_suspended)
        parent->call.nested_time += frame->call.ended - frame->call.began;
    report(stack, frame, EVENT_CALL_END);
    free(stack->spare);
    stack->spare = frame;
}

void frames_move(struct call_stack *from, size_t index, struct call_stack *to)
{
    struct frame *frame = from->frames.items[index];

    vector_remove(&from->frames, index);
    count_active(from, &frame->call, -1);
    vector_push(&to->frames, frame);
    count_active(to, &frame->call, 1);
}

static void end_stack(struct call_stack *stack, enum call_state state)
{
    while (stack->frames.count > 0)
        frames_end(stack, stack->frames.count - 1, state);
}

void frames_end_all(struct probed *probed, enum call_state state)
{
    VECTOR(struct call_stack *) goroutines = {0};

    end_stack(&probed->stack, state);
    free_stack(&probed->stack);
    probed->stack = (struct call_stack){.runner = probed};
    if (!probed->space)
        return;
    map_each(struct call_stack, stack, &probed->space->goroutines)
        if (stack->runner == probed)
            vector_push(&goroutines, stack);
    vector_each(stack, &goroutines) {
        end_stack(*stack, state);
        frames_tidy(*stack);
    }
    vector_free(&goroutines);
}
