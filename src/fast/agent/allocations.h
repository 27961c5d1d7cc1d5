/* The agent's hooks on an allocator. Each returns whether the thread may go on. */
#ifndef FAST_AGENT_ALLOCATIONS_H
#define FAST_AGENT_ALLOCATIONS_H

#include "fast/agent/draft.h"

static inline struct heap_control *heap_control(const struct draft *draft)
{
    return (struct heap_control *)&draft->control->allocations;
}

/* Fails at a return address that has not been taught. */
static inline bool walk_stack(const struct draft *draft, const struct agent_frame *frame,
                              struct allocator_call *call, unsigned limit)
{
    uint64_t top = call->stack_pointer + sizeof(uint64_t), address = call->callers[0];
    uint64_t frame_pointer = machine_frame_pointer(frame);
    unsigned depth = 1;

    for (; depth < limit; depth++) {
        const struct known_return *known = known_return_slot(heap_control(draft), address);
        if (known->address != address)
            return false;
        if (known->kind == STRIDE_END)
            break;
        top = (known->kind == STRIDE_FROM_FRAME_POINTER ? frame_pointer : top) +
              (uint64_t)known->distance;
        if (!read_memory(draft->lane, top - sizeof address, &address, sizeof address) ||
            (known->saved_frame_pointer != 0 &&
             !read_memory(draft->lane, top + (uint64_t)known->saved_frame_pointer, &frame_pointer,
                          sizeof frame_pointer)))
            return false;
        if (address == 0)
            break;
        call->callers[depth] = address;
    }
    call->depth = (uint16_t)depth;
    return true;
}

static inline bool await_result(const struct draft *draft, const struct allocator_call *call)
{
    struct heap_lane *lane = &draft->lane->allocations;
    const struct known_return *known = known_return_slot(heap_control(draft), call->callers[0]);

    if (known->address != call->callers[0] || !known->is_watched)
        return false;
    if (call->stack_pointer > lane->awaited)
        lane->awaited = call->stack_pointer;
    if (call->out != 0 || lane->out_call == call->stack_pointer) {
        lane->out_call = call->out != 0 ? call->stack_pointer : 0;
        lane->out = call->out;
    }
    return true;
}

static inline void describe_call(struct allocator_call *call, const struct agent_frame *frame,
                                 const struct hook *hook)
{
    uint64_t arguments[CAPTURE_ARGUMENTS];

    machine_function_arguments(frame, arguments);
    call->function = hook->address;
    call->stack_pointer = machine_stack_pointer(frame);
    call->callers[0] = machine_return_address(frame);
    allocator_call_describe(call, hook->allocator, arguments);
}

__attribute__((noinline)) static bool record_allocator(struct draft *draft,
                                                       const struct agent_frame *frame,
                                                       const struct hook *hook,
                                                       enum allocator chosen)
{
    struct allocation_gate *gate = &draft->lane->allocations.gate;
    struct allocator_record *record = draft_begin(draft, RECORD_ALLOCATOR, sizeof *record);

    if (!record)
        return false;

    struct allocator_call *call = &record->call;
    describe_call(call, frame, hook);
    call->allocator = (uint8_t)chosen;
    if (!walk_stack(draft, frame, call, gate_depth(gate, chosen)) ||
        (!allocator_only_releases(chosen) && !await_result(draft, call)))
        return false;
    gate_advance(gate, call);
    draft->capture.next = (uint8_t *)call + allocator_call_size(call->depth);
    draft_publish(draft);
    return true;
}

static inline bool on_allocator(struct draft *draft, const struct agent_frame *frame,
                                const struct hook *hook)
{
    struct allocation_gate *gate = &draft->lane->allocations.gate;
    struct allocator_call call;

    describe_call(&call, frame, hook);

    enum allocator chosen = gate_choose(gate, &heap_control(draft)->counts, &call);
    if (chosen != ALLOCATOR_NONE)
        return record_allocator(draft, frame, hook, chosen);
    gate_advance(gate, &call);
    return true;
}

static inline bool on_allocator_return(struct draft *draft, const struct agent_frame *frame)
{
    struct heap_lane *lane = &draft->lane->allocations;
    uint64_t entry = machine_former_stack_pointer(frame), result = machine_function_result(frame);

    if (lane->awaited == 0)
        return true;

    struct allocator_end_record *end = draft_begin(draft, RECORD_ALLOCATOR_END, sizeof *end);
    if (!end)
        return false;
    if (entry == lane->out_call && (int)result != 0)
        result = 0;
    else if (entry == lane->out_call &&
             !read_memory(draft->lane, lane->out, &result, sizeof result))
        return false;
    end->stack_pointer = entry;
    end->result = result;
    if (lane->gate.interval != 0)
        __atomic_fetch_add(sample_count(&heap_control(draft)->counts, result), 1, __ATOMIC_RELAXED);
    draft_publish(draft);
    if (entry >= lane->awaited)
        lane->awaited = 0;
    return true;
}

#endif
