#include "inspect/stacks.h"

struct snapshot_view {
    struct process_view view;
    struct snapshot *snapshot;
};

static struct snapshot *snapshot_of(const struct process_view *view)
{
    return CONTAINER_OF(view, struct snapshot_view, view)->snapshot;
}

static size_t read_memory(const struct process_view *view, remote_addr address, void *bytes,
                          size_t size)
{
    return snapshot_of(view)->read(snapshot_of(view), address, bytes, size);
}

static int open_file(const struct process_view *view, const struct mapping *mapping)
{
    return snapshot_of(view)->open_file(snapshot_of(view), mapping);
}

struct stack *snapshot_stack(struct unwinder *unwinder, struct snapshot *snapshot,
                             const struct snapshot_thread *thread)
{
    const struct innermost_frame *frame = &thread->frame;
    struct snapshot_view seen = {
        {&snapshot->maps, snapshot->live_tid, read_memory, snapshot->live_tid ? NULL : open_file},
        snapshot};

    if (frame->abi && is_known(&frame->registers, arch_register_numbers(frame->abi).pc))
        return unwinder_walk(unwinder, &seen.view, frame);

    return stack_unknown();
}
