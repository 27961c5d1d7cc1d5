#include "stack/glimpse.h"

#include "proc/memory.h"

/* A leaf function may keep its saved registers below the stack pointer. */
enum { RED_ZONE = 128, MAX_COPIED = 128 << 10 };

struct glimpse {
    pid_t tid;
    struct innermost_frame frame;
    remote_addr start;
    size_t size;
    uint8_t bytes[];
};

struct glimpse_view {
    struct process_view view;
    const struct glimpse *glimpse;
};

static struct glimpse *copy_stack(pid_t tid, const struct innermost_frame *frame)
{
    struct glimpse *glimpse = xreallocarray(NULL, sizeof *glimpse + MAX_COPIED, 1);
    remote_addr top = frame_stack_pointer(frame);

    *glimpse = (struct glimpse){tid, *frame, top - RED_ZONE};
    glimpse->size = memory_read_some(tid, glimpse->start, glimpse->bytes, MAX_COPIED);
    return xreallocarray(glimpse, sizeof *glimpse + glimpse->size, 1);
}

struct glimpse *glimpse_take(pid_t tid)
{
    struct innermost_frame frame;

    return arch_read_frame(tid, &frame) ? copy_stack(tid, &frame) : NULL;
}

struct glimpse *glimpse_in_call(pid_t tid, const struct call *call)
{
    struct register_numbers numbers = arch_register_numbers(call->abi);
    struct innermost_frame frame = {.abi = call->abi};

    frame.registers.values[numbers.pc] = call->return_address;
    frame.registers.values[numbers.stack_pointer] = call->stack_pointer;
    set_known(&frame.registers, numbers.pc, true);
    set_known(&frame.registers, numbers.stack_pointer, true);
    return copy_stack(tid, &frame);
}

struct glimpse *glimpse_of_copy(pid_t tid, const struct innermost_frame *frame, const void *bytes,
                                size_t size)
{
    struct glimpse *glimpse = xreallocarray(NULL, sizeof *glimpse + size, 1);
    remote_addr top = frame_stack_pointer(frame);

    *glimpse = (struct glimpse){tid, *frame, top, size};
    memcpy(glimpse->bytes, bytes, size);
    return glimpse;
}

bool glimpse_is_at(const struct glimpse *glimpse, const struct call *call)
{
    struct register_numbers numbers = arch_register_numbers(glimpse->frame.abi);
    const uint64_t *values = glimpse->frame.registers.values;

    return values[numbers.pc] == call->return_address &&
           values[numbers.stack_pointer] == call->stack_pointer;
}

/* Code is read from the process. Any more of the stack would have changed since. */
static size_t read_glimpse(const struct process_view *view, remote_addr address, void *bytes,
                           size_t size)
{
    const struct glimpse *glimpse = CONTAINER_OF(view, const struct glimpse_view, view)->glimpse;
    uint64_t offset = address - glimpse->start;

    if (offset < glimpse->size) {
        size = MIN(size, glimpse->size - offset);
        memcpy(bytes, glimpse->bytes + offset, size);
        return size;
    }
    if (maps_find(view->maps, address) == maps_find(view->maps, glimpse->start))
        return 0;
    return memory_read_some(glimpse->tid, address, bytes, size);
}

struct stack *glimpse_unwind_in(const struct glimpse *glimpse, struct unwinder *unwinder,
                                const struct maps *maps)
{
    struct glimpse_view view = {{.maps = maps, .tid = glimpse->tid, .read = read_glimpse}, glimpse};

    return maps->mappings.count > 0 ? unwinder_walk(unwinder, &view.view, &glimpse->frame) : NULL;
}

struct stack *glimpse_unwind(const struct glimpse *glimpse, struct unwinder *unwinder)
{
    auto_maps struct maps maps = maps_read(glimpse->tid);

    return glimpse_unwind_in(glimpse, unwinder, &maps);
}
