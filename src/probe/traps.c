/* Handles a thread at a breakpoint, and keeps the program's own signals apart from ours. */
#include "probe/state.h"

#include "probe/step.h"
#include "proc/memory.h"

enum { MAX_DEFERRED = 64 };

/* Returns whether the thread was to go on from this point without being reported again. */
static bool take_deferred(struct probed *probed, remote_addr address, remote_addr stack_pointer)
{
    for (size_t i = probed->deferred.count; i-- > 0;) {
        struct deferred_step step = probed->deferred.items[i];
        if (step.address == address && step.stack_pointer == stack_pointer) {
            vector_remove(&probed->deferred, i);
            return true;
        }
    }
    return false;
}

/* A signal handler must not see a slot: it may unwind, or never return. */
static void defer_step(struct probed *probed)
{
    pid_t tid = probed->task->thread.tid;
    struct registers registers;

    if (!registers_read(tid, &registers))
        return;
    probed->interrupted_at = registers_sp(&registers);

    enum slot_position position = step_out_of_slot(probed->space, &registers);
    if (position == NOT_IN_SLOT)
        return;
    registers_write(tid, &registers);
    if (position == AFTER_INSTRUCTION)
        return;
    calls_set_rewound(probed, &registers, true);
    if (probed->deferred.count == MAX_DEFERRED)
        vector_remove(&probed->deferred, 0);
    vector_push(&probed->deferred,
                (struct deferred_step){registers_pc(&registers), registers_sp(&registers)});
}

void traps_resume_deferred(struct probed *probed)
{
    pid_t tid = probed->task->thread.tid;
    struct registers registers;

    if (probed->deferred.count == 0 || !registers_read(tid, &registers) ||
        !take_deferred(probed, registers_pc(&registers), registers_sp(&registers)))
        return;

    const struct breakpoint *breakpoint = breakpoint_find(probed->space, registers_pc(&registers));
    if (breakpoint && breakpoint->planted && breakpoint->displaced && breakpoint->displaced->slot) {
        calls_set_rewound(probed, &registers, false);
        registers_set_pc(&registers, breakpoint->displaced->slot);
        registers_write(tid, &registers);
    }
}

void traps_after_signal(struct probed *probed)
{
    struct registers registers;

    if (probed->interrupted_at != 0 && registers_read(probed->task->thread.tid, &registers) &&
        registers_sp(&registers) != probed->interrupted_at)
        frames_enter_handler(&probed->stack, registers_sp(&registers));
    probed->interrupted_at = 0;
    traps_resume_deferred(probed);
}

void traps_remove_all(struct probed *probed, bool stopped, bool all_quiet)
{
    struct space *space = probed->space;

    if (stopped)
        defer_step(probed);
    if (!space->withdrawn)
        map_each(struct breakpoint, breakpoint, &space->breakpoints)
            breakpoint_lift(space, breakpoint);
    space->withdrawn = true;
    if (all_quiet)
        step_release_slots(space, stopped ? probed->task : NULL);
}

/* The fd that we hold still works, but a child's would not: this is the last chance to take the
 * breakpoints out. */
void traps_give_up_if_forbidden(struct probed *probed)
{
    struct task *task = probed->task;

    if (probed->space->withdrawn || !memory_is_forbidden(task->thread.tid))
        return;
    traps_remove_all(probed, false, false);
    engine_notice(task->engine,
                  "no more library calls of process %d are shown: it has become non-dumpable, "
                  "and only a tracer with CAP_SYS_PTRACE may read it",
                  task->thread.pid);
}

static void warn_lifted(struct probed *probed, const struct breakpoint *breakpoint)
{
    struct engine *engine = probed->task->engine;

    if (breakpoint->address == probed->space->loader_hook)
        engine_notice(engine, "libraries that process %d loads from now on are not traced",
                      probed->task->thread.pid);
    else if (breakpoint->targets.count > 0)
        engine_notice(engine,
                      "further calls of %s@%s are not shown: a breakpoint cannot stay there",
                      breakpoint->targets.items[0].symbol, breakpoint->targets.items[0].library);
    else
        engine_notice(engine, "some results are not shown: a breakpoint cannot stay at %#llx",
                      (unsigned long long)breakpoint->address);
}

static void on_breakpoint(struct probed *probed, struct breakpoint *breakpoint,
                          struct registers *registers)
{
    struct space *space = probed->space;
    struct task *task = probed->task;
    const struct registers at_trap = *registers;

    sigtrap_repair(probed);

    /* A record of this point is from a handler that never returned. */
    take_deferred(probed, breakpoint->address, registers_sp(registers));
    bool is_shown = task->shown && !space->withdrawn;
    struct hit hit =
        is_shown ? calls_on_breakpoint(probed, breakpoint, registers) : (struct hit){0};

    bool is_loader_hook = breakpoint->address == space->loader_hook && breakpoint->planted;
    if (!step_past(space, task, breakpoint, registers))
        warn_lifted(probed, breakpoint);
    registers_update(task->thread.tid, &at_trap, registers);
    if (is_loader_hook)
        loader_sync(probed);
    else if (is_shown && space->shortcut)
        shortcut_on_hit(probed, breakpoint, &hit);
}

/* Only a breakpoint leaves the pc inside an instruction, which saves asking for the signal. One
 * that the program blocks or handles may have merged with ours, and so must be asked for. */
static struct breakpoint *breakpoint_proven(const struct probed *probed,
                                            const struct registers *registers)
{
    struct breakpoint *breakpoint =
        breakpoint_find(probed->space, registers_pc(registers) - arch_breakpoint.length);
    bool is_inside = breakpoint && breakpoint->planted && breakpoint->displaced &&
                     breakpoint->displaced->instruction.code.length > arch_breakpoint.length;

    return is_inside && !probed->trap_blocked && !probed->trap_action->custom ? breakpoint : NULL;
}

/* A SIGTRAP that is blocked can be delivered only because a breakpoint forced it. */
static struct breakpoint *breakpoint_hit(const struct probed *probed, const siginfo_t *signal,
                                         const struct registers *registers)
{
    if (!arch_is_breakpoint_signal(signal) && !probed->trap_blocked)
        return NULL;

    struct breakpoint *breakpoint =
        breakpoint_find(probed->space, arch_breakpoint_address(signal, registers));
    if (breakpoint && !breakpoint->planted && space_has_trap_at(probed->space, breakpoint->address))
        return NULL; /* the program has put its own where ours once was */
    return breakpoint;
}

static bool claim_trap(struct probed *probed)
{
    struct task *task = probed->task;
    struct registers registers;
    siginfo_t signal;

    if (!registers_read(task->thread.tid, &registers))
        return false;

    struct breakpoint *breakpoint = breakpoint_proven(probed, &registers);
    if (breakpoint) {
        on_breakpoint(probed, breakpoint, &registers);
        return true;
    }
    if (!task_read_signal(task, &signal) ||
        !(breakpoint = breakpoint_hit(probed, &signal, &registers)))
        return false;
    on_breakpoint(probed, breakpoint, &registers);
    if (!arch_is_breakpoint_signal(&signal)) /* ours merged with one that was pending */
        tgkill(task->thread.pid, task->thread.tid, SIGTRAP);
    return true;
}

bool traps_claim_signal(struct task *task, int signal)
{
    struct probed *probed = task->extension_state;

    if (!probed->space)
        return false;
    if (signal == SIGTRAP && claim_trap(probed))
        return true;
    if (probed->space->withdrawn)
        return false;

    /* A handler changes the signal mask, and may reset itself. */
    defer_step(probed);
    probed->has_used_action |= signal == SIGTRAP;
    task_interrupt(task);
    return false;
}
