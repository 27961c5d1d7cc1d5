/* Keeps the program's action for SIGTRAP intact while one of its threads uses it.
 *
 * A thread that has SIGTRAP blocked or ignored resets the action for all when it meets a
 * breakpoint, until its stop is handled. And whoever sets the action to be ignored discards every
 * pending SIGTRAP, a breakpoint's too. So one thread at a time takes a SIGTRAP of the program's own
 * or makes a sigaction call for it, and those that could interfere are stopped and held meanwhile.
 */
#include "probe/state.h"

static bool could_interfere(const struct probed *probed)
{
    const struct trap_action *action = probed->trap_action;
    const struct task *task = probed->task;
    bool may_be_ignored = action->ignored || action->stale || action->is_changing;

    return (probed->trap_blocked || may_be_ignored) && probed->space && !probed->unstopped &&
           !task->in_syscall && !task->exiting && !task->group_stopped;
}

static bool is_obstacle(const struct probed *other, const struct probed *user)
{
    if (other == user || other->trap_action != user->trap_action)
        return false;
    return other->trap_use == TRAP_IN_USE || (other->owes_repair && !user->owes_repair) ||
           (!other->is_held && !other->is_leaving && could_interfere(other));
}

/* Returns whether there are none left. */
static bool stop_obstacles(const struct probed *user)
{
    bool is_clear = true;

    map_each(const struct probed, other, &user->probes->threads) {
        if (!is_obstacle(other, user))
            continue;
        is_clear = false;
        if (other->trap_use == TRAP_UNUSED && !other->task->interrupted && !other->has_trap_pending)
            task_interrupt(other->task);
    }
    return is_clear;
}

static void set_use(struct probed *probed, enum trap_use use)
{
    struct trap_action *action = probed->trap_action;

    action->users += (size_t)(use != TRAP_UNUSED) - (probed->trap_use != TRAP_UNUSED);
    action->is_changing &= action->users > 0;
    probed->trap_use = use;
}

static bool needs_action(const struct probed *probed, int signal)
{
    if (probed->owes_repair)
        return true;
    return probed->space && !probed->space->withdrawn && probed->trap_action->references > 1 &&
           ((signal == SIGTRAP && (probed->trap_action->custom || probed->trap_action->stale)) ||
            sigtrap_is_in_sigaction(probed->task));
}

/* Sets is_held. Returns whether anything has changed that another thread may be waiting for. */
static bool decide(struct probed *probed, int signal, bool is_leaving)
{
    struct trap_action *action = probed->trap_action;
    enum trap_use former_use = probed->trap_use;
    bool was_held = probed->is_held;

    if (probed->owes_repair && stop_obstacles(probed))
        sigtrap_pay_repair(probed);
    if (needs_action(probed, signal)) {
        action->is_changing |= sigtrap_is_in_sigaction(probed->task);
        probed->is_held = probed->owes_repair || !stop_obstacles(probed);
        set_use(probed, probed->is_held ? TRAP_AWAITED : TRAP_IN_USE);
    } else {
        set_use(probed, TRAP_UNUSED);

        /* One that has met a breakpoint must go on to report it, and not be interrupted again. */
        bool should_wait = is_leaving || (action->users > 0 && could_interfere(probed));
        probed->has_trap_pending = should_wait && task_has_trap_pending(probed->task);

        bool can_wait = should_wait && !probed->has_trap_pending;
        probed->is_leaving = can_wait && is_leaving;
        probed->is_held = can_wait && !is_leaving;
    }
    return probed->trap_use != former_use || probed->is_held != was_held;
}

/* Each asks for itself whether it may go on. Returns whether any of them got a new answer. */
static bool release_others(const struct probed *probed)
{
    struct trap_action *action = probed->trap_action;
    VECTOR(struct task *) held = {0};

    map_each(const struct probed, other, &probed->probes->threads)
        if (other != probed && other->is_held && other->trap_action == action &&
            (action->users == 0 || other->trap_use == TRAP_AWAITED))
            vector_push(&held, other->task);
    action->is_releasing = true;
    action->has_news = false;
    vector_each(task, &held)
        task_release(*task);
    action->is_releasing = false;
    vector_free(&held);
    return action->has_news;
}

bool gate_may_go_on(struct task *task, int signal, bool is_leaving)
{
    struct probed *probed = task->extension_state;
    struct trap_action *action = probed->trap_action;

    /* Either use ends at an interrupt stop. */
    if (probed->trap_use == TRAP_IN_USE && !task->exiting &&
        (task->interrupted || task->in_syscall))
        return true;

    bool was_busy = action->users > 0;
    action->has_news |= decide(probed, signal, is_leaving);
    if (was_busy && !action->is_releasing)
        while (release_others(probed))
            if (probed->is_held)
                decide(probed, signal, is_leaving);
    return !probed->is_held;
}

void gate_leave(struct probed *probed)
{
    bool was_busy = probed->trap_action->users > 0;

    set_use(probed, TRAP_UNUSED);
    probed->is_held = probed->owes_repair = false;
    while (was_busy && !probed->trap_action->is_releasing && release_others(probed))
        continue;
}
