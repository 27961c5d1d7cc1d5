/* Keeps the program's action for SIGTRAP intact while one of its threads uses it.
 *
 * A thread that has SIGTRAP blocked or ignored resets the action for all when it meets a
 * breakpoint, until its stop is handled. So while a thread takes a SIGTRAP of the program's own, or
 * changes the action, those others are stopped and held. */
#include "probe/state.h"

static bool would_reset_action(const struct probed *probed)
{
    return (probed->trap_blocked || probed->trap_action->ignored) && !probed->task->in_syscall &&
           !probed->task->exiting && !probed->task->group_stopped;
}

static bool is_threat(const struct probed *other, const struct probed *user)
{
    return other != user && other->trap_action == user->trap_action && !other->is_held &&
           other->trap_use != TRAP_IN_USE && would_reset_action(other);
}

static bool has_threats(const struct probed *user, bool interrupt)
{
    bool found = false;

    map_each(const struct probed, other, &user->probes->threads) {
        if (!is_threat(other, user))
            continue;
        found = true;
        if (interrupt)
            task_interrupt(other->task);
    }
    return found;
}

static void set_use(struct probed *probed, typeof(probed->trap_use) use)
{
    probed->trap_action->users += (size_t)(use != TRAP_UNUSED) - (probed->trap_use != TRAP_UNUSED);
    probed->trap_use = use;
}

/* Each asks for itself whether it may go on. */
static void release_others(const struct probed *probed)
{
    struct trap_action *action = probed->trap_action;

    if (action->is_releasing)
        return;
    action->is_releasing = true;
    map_each(struct probed, other, &probed->probes->threads)
        if (other != probed && other->is_held && other->trap_action == action &&
            (action->users == 0 || other->trap_use == TRAP_AWAITED))
            task_release(other->task);
    action->is_releasing = false;
}

static bool needs_action(const struct probed *probed, int signal)
{
    return probed->space && !probed->space->withdrawn && probed->trap_action->references > 1 &&
           ((signal == SIGTRAP && probed->trap_action->custom) ||
            sigtrap_is_in_sigaction(probed->task));
}

bool gate_may_go_on(struct task *task, int signal)
{
    struct probed *probed = task->extension_state;
    const struct trap_action *action = probed->trap_action;

    /* Either use ends at an interrupt stop. */
    if (probed->trap_use == TRAP_IN_USE && !task->exiting && (task->interrupted || task->in_syscall))
        return true;

    bool needs = needs_action(probed, signal), was_waiting = probed->trap_use == TRAP_AWAITED;
    probed->is_held = false;
    if (!needs && action->users == 0)
        return true;
    if (needs) {
        probed->is_held = has_threats(probed, !was_waiting);
        set_use(probed, probed->is_held ? TRAP_AWAITED : TRAP_IN_USE);
    } else {
        /* One that has met a breakpoint already must go on to report it. */
        set_use(probed, TRAP_UNUSED);
        probed->is_held =
            action->users > 0 && would_reset_action(probed) && !task_has_trap_pending(task);
    }
    release_others(probed);
    return !probed->is_held;
}

void gate_leave(struct probed *probed)
{
    if (probed->trap_action->users == 0)
        return;
    set_use(probed, TRAP_UNUSED);
    probed->is_held = true; /* it is no threat */
    release_others(probed);
    probed->is_held = false;
}
