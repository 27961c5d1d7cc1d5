/* Keeps the program's own settings for SIGTRAP.
 *
 * When a breakpoint's signal is blocked or ignored, the kernel unblocks it and resets its action
 * before the tracer hears of it. To put them back, both must be known beforehand. */
#include "probe/state.h"

#include <sys/ptrace.h>

void sigtrap_release(struct probed *probed)
{
    if (probed->trap_action && --probed->trap_action->references == 0)
        free(probed->trap_action);
    probed->trap_action = NULL;
}

void sigtrap_inherit(struct probed *probed, const struct probed *from, bool shared)
{
    struct trap_action *action = from && shared ? from->trap_action : NEW(struct trap_action);

    if (!from || !shared) {
        *action = from ? *from->trap_action : (struct trap_action){.stale = true};
        action->references = action->users = 0;
        action->is_changing = action->is_releasing = false;
    }
    action->references++;
    sigtrap_release(probed);
    probed->trap_action = action;
}

static uint64_t read_mask(const struct probed *probed)
{
    uint64_t mask = 0;

    ptrace(PTRACE_GETSIGMASK, probed->task->thread.tid, sizeof mask, &mask);
    return mask;
}

static void exchange_action(struct probed *probed, bool set)
{
    struct task *task = probed->task;
    struct trap_action *action = probed->trap_action;
    int64_t result = task_exchange_action(task, probed->space->abi, SIGTRAP, &action->raw, set);

    action->custom = result == 0;
    if (result != 0 && !task_was_killed(task))
        engine_notice(task->engine, "a breakpoint may reset the SIGTRAP handler of process %d: %s",
                      task->thread.pid, strerror((int)-result));
}

void sigtrap_refresh(struct probed *probed)
{
    struct trap_action *action = probed->trap_action;
    struct proc_status status;

    /* One that has met a breakpoint has done damage, which is repaired at its next stop. */
    if (!probed->has_used_action && (probed->trap_blocked || action->ignored) &&
        task_has_trap_pending(probed->task))
        return;
    probed->trap_blocked = read_mask(probed) & signal_bit(SIGTRAP);

    /* Only the thread that the gate has let through can be sure to find the action intact. */
    action->stale |= probed->has_used_action;
    probed->has_used_action = false;
    if (!action->stale || !probed->space->abi || probed->space->withdrawn ||
        !proc_read_status(probed->task->thread.tid, &status))
        return;
    action->stale = false;
    action->ignored = status.ignored & signal_bit(SIGTRAP);
    action->custom = (status.ignored | status.caught) & signal_bit(SIGTRAP);
    if (action->custom)
        exchange_action(probed, false);
}

bool sigtrap_is_in_sigaction(const struct task *task)
{
    const struct call *call = &task->syscall;

    return task->in_syscall && (int)call->registers[0] == SIGTRAP &&
           (strstr(call->name, "sigaction") || strcmp(call->name, "signal") == 0);
}

void sigtrap_on_syscall(struct probed *probed)
{
    if (!sigtrap_is_in_sigaction(probed->task)) {
        probed->trap_blocked = read_mask(probed) & signal_bit(SIGTRAP);
        return;
    }
    probed->has_used_action = true;
    task_interrupt(probed->task);
}

void sigtrap_repair(struct probed *probed)
{
    if (probed->trap_blocked) {
        uint64_t mask = read_mask(probed) | signal_bit(SIGTRAP);
        ptrace(PTRACE_SETSIGMASK, probed->task->thread.tid, sizeof mask, &mask);
    }
    if (probed->trap_action->ignored)
        probed->owes_repair = true; /* that would discard the signals of other breakpoints */
    else if (probed->trap_action->custom && probed->trap_blocked)
        exchange_action(probed, true);
}

void sigtrap_pay_repair(struct probed *probed)
{
    probed->owes_repair = false;
    exchange_action(probed, true);
    if (probed->task->interrupted) /* the syscall has used the request up */
        task_interrupt(probed->task);
}
