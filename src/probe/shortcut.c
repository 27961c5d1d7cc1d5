#include "probe/state.h"

#include "probe/step.h"

static struct space *space_of(const struct task *task)
{
    const struct probed *probed = task->extension_state;

    return probed ? probed->space : NULL;
}

static struct breakpoint *find_planted(const struct task *task, remote_addr address)
{
    struct breakpoint *breakpoint =
        space_of(task) ? breakpoint_find(space_of(task), address) : NULL;

    return breakpoint && breakpoint->planted ? breakpoint : NULL;
}

void probes_set_shortcut(struct task *task, struct shortcut *shortcut)
{
    if (space_of(task))
        space_of(task)->shortcut = shortcut;
}

void probes_prepare_replay(struct task *task)
{
    struct probed *probed = task->extension_state;

    if (space_of(task) && probed->space->abi)
        frames_stack_holds(&probed->stack, 0);
}

bool probes_have_breakpoint(const struct task *task, remote_addr address)
{
    return find_planted(task, address) != NULL;
}

void probes_hide(const struct task *task, remote_addr address, uint8_t *bytes, size_t size)
{
    if (space_of(task))
        space_hide_breakpoints(space_of(task), address, bytes, size);
}

int64_t probes_errno_offset(const struct task *task)
{
    int64_t offset;

    return space_of(task) && facts_find_errno(space_of(task), &offset) ? offset : 0;
}

void probes_replay_entry(struct task *task, const struct call *call)
{
    struct breakpoint *breakpoint = find_planted(task, call->entry);
    struct call_frame where = {call->return_address, call->stack_pointer, call->stack_pointer,
                               call->return_address};

    if (breakpoint && breakpoint->targets.count > 0 && task->shown)
        calls_on_entry(task->extension_state, breakpoint, call, where, NULL);
}

void probes_replay_return(struct task *task, remote_addr address, const struct registers *registers)
{
    struct probed *probed = task->extension_state;

    if (space_of(task) && task->shown)
        calls_on_return(probed, &probed->stack, address, registers);
}

void probes_step_past(struct task *task, struct registers *registers)
{
    struct breakpoint *breakpoint = find_planted(task, registers_pc(registers));

    if (breakpoint)
        step_past(space_of(task), task, breakpoint, registers);
}

void shortcut_on_hit(struct probed *probed, const struct breakpoint *breakpoint, struct hit *hit)
{
    struct space *space = probed->space;
    const struct displaced *displaced = breakpoint->displaced;
    const struct object *object = space_object_at(space, breakpoint->address);

    hit->address = breakpoint->address;
    hit->is_entry = breakpoint->targets.count > 0;
    hit->is_return = breakpoint->is_return;
    hit->allocator = breakpoint->allocator;
    hit->is_allocator_return = breakpoint->is_allocator_return;

    int meanings = hit->is_entry + hit->is_return + (hit->allocator != ALLOCATOR_NONE) +
                   hit->is_allocator_return;

    /* Go moves its stacks, which only a stopped thread can show. */
    hit->is_replaceable = breakpoint->planted && meanings == 1 && displaced &&
                          breakpoint->landmark == LANDMARK_NONE && object && object->image &&
                          !object->is_go && breakpoint->address != space->loader_hook;
    space->shortcut->hit(space->shortcut, probed->task, hit);
}
