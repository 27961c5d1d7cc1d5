/* Lets breakpoints be replaced by something quicker, which records its hits to be replayed here. */
#ifndef PROBE_SHORTCUT_H
#define PROBE_SHORTCUT_H

#include "engine/task.h"
#include "event/allocation.h"
#include "stack/stride.h"

/* How to unwind from a return address. */
struct lesson {
    remote_addr address;
    struct stride stride;
};

struct hit {
    remote_addr address, stack_pointer;
    bool is_entry, is_return;
    bool is_replaceable; /* the breakpoint means nothing else */

    /* Of an entry. */
    remote_addr return_address;
    bool is_wanted;
    bool needs_stops; /* it is more than a call to be shown */
    bool in_go;
    const struct call_desc *desc;

    /* Of an allocator's entry, or a place that one returns to. */
    enum allocator allocator;
    bool is_allocator_return;
    const struct lesson *lessons;
    size_t lesson_count;
    remote_addr watched_return; /* 0 unless this call's return will be seen */
};

/* Of one address space. What it writes lies over the breakpoints, unknown to them. */
struct shortcut {
    /* After a hit has been handled. The task may be made to run syscalls. */
    void (*hit)(struct shortcut *shortcut, struct task *task, const struct hit *hit);

    /* Before a breakpoint is planted, lifted or given a new meaning. */
    void (*make_way)(struct shortcut *shortcut, remote_addr address);
    void (*object_unloaded)(struct shortcut *shortcut);

    /* Takes its changes out of bytes that were read from there. */
    void (*hide)(struct shortcut *shortcut, remote_addr address, uint8_t *bytes, size_t size);

    /* A sampled block has come or gone. */
    void (*count_sample)(struct shortcut *shortcut, remote_addr address, int change);
};

/* All of these accept a task that has no probes. */

/* For the task's address space. It may be NULL. */
void probes_set_shortcut(struct task *task, struct shortcut *shortcut);

/* Learns what cannot be learned while the task runs. */
void probes_prepare_replay(struct task *task);

bool probes_have_breakpoint(const struct task *task, remote_addr address);

/* Takes the breakpoints out of bytes that were read from there. */
void probes_hide(const struct task *task, remote_addr address, uint8_t *bytes, size_t size);

/* From the thread pointer; 0 if unknown. */
int64_t probes_errno_offset(const struct task *task);

/* The call needs its entry, return address, registers and places on the stack. */
void probes_replay_entry(struct task *task, const struct call *call);
void probes_replay_return(struct task *task, remote_addr address,
                          const struct registers *registers);

/* The stack pointer is the one that the call began with. */
void probes_replay_allocator_call(struct task *task, const struct allocator_call *call);
void probes_replay_allocator_return(struct task *task, remote_addr stack_pointer, uint64_t result);

/* Each is NULL if there is none. The call is the outermost that the task is in. */
struct allocation_gate *probes_allocation_gate(const struct task *task);
const struct allocator_call *probes_awaited_allocation(const struct task *task);
const struct sample_counts *probes_sample_counts(const struct task *task);

/* For a stopped task that stands at a breakpoint, and whose hit has been replayed. */
void probes_step_past(struct task *task, struct registers *registers);

#endif
