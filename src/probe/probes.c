/* Takes part in each task's life, and keeps track of which address space it is in. */
#include "probe/state.h"

#include <linux/sched.h>

static struct probed *sibling_of(const struct probes *probes, const struct task *task)
{
    map_each(struct probed, other, &probes->threads)
        if (other->task != task && other->task->thread.pid == task->thread.pid &&
            !other->task->exiting)
            return other;
    return NULL;
}

static struct space *inherit_space(struct probed *probed, const struct probed *from,
                                   struct task_origin origin)
{
    const struct probes *probes = probed->probes;
    struct space *parent = from ? from->space : probes->orphan_origin;

    if (!parent || (from && (origin.clone_flags & CLONE_VM)))
        return space_share(parent);

    struct space *space =
        space_fork(parent, probed->task->thread.tid, from ? from->seen_changes : 0);
    space->unwanted = !probed->task->shown;
    return space;
}

static void task_started(struct extension *extension, struct task *task, struct task_origin origin)
{
    struct probes *probes = CONTAINER_OF(extension, struct probes, extension);
    struct probed *from =
        origin.creator ? origin.creator->extension_state : sibling_of(probes, task);
    struct probed *probed = NEW(struct probed);

    *probed = (struct probed){.probes = probes, .task = task, .stack.runner = probed};
    task->extension_state = probed;
    task->live.library_fact = facts_find;
    map_put(&probes->threads, (uintptr_t)probed, probed);
    sigtrap_inherit(probed, from, !origin.creator || (origin.clone_flags & CLONE_SIGHAND));
    probed->trap_action->stale |= (origin.clone_flags & CLONE_CLEAR_SIGHAND) != 0;

    if (origin.cause == START_CREATED) {
        probed->space = inherit_space(probed, from, origin);
    } else if (origin.cause == START_ATTACHED && task->shown) {
        probed->space =
            from && from->space ? space_share(from->space) : space_new(task->thread.tid);
        probed->space->unstopped++;
        probed->unstopped = true;
    }
}

/* Nothing is planted until each attached thread has stopped once: one of them may be in a vfork
 * whose child shares the memory and is not traced. */
static void note_first_stop(struct probed *probed)
{
    if (!probed->unstopped)
        return;
    probed->unstopped = false;
    if (--probed->space->unstopped == 0 && probed->task->shown)
        loader_start(probed, false);
}

/* If it was the last that was awaited, another must stop in its place. */
static void forgo_first_stop(struct probed *probed)
{
    struct probed *other = sibling_of(probed->probes, probed->task);

    probed->unstopped = false;
    if (--probed->space->unstopped > 0 || !other || other->space != probed->space)
        return;
    other->unstopped = true;
    other->space->unstopped++;
    task_interrupt(other->task);
}

static void leave_space(struct probed *probed)
{
    frames_end_all(probed, CALL_UNFINISHED);
    if (probed->unstopped)
        forgo_first_stop(probed);
    allocators_leave(probed);
    space_release(probed->space);
    probed->space = NULL;
    gate_leave(probed);
    probed->deferred.count = 0;
    probed->seen_changes = probed->interrupted_at = 0;
    probed->has_used_action = false;
}

static void task_execed(struct task *task)
{
    struct probed *probed = task->extension_state;

    allocators_on_exec(probed);
    leave_space(probed);
    sigtrap_inherit(probed, NULL, false);
    if (!task->shown)
        return;
    probed->space = space_new(task->thread.tid);
    loader_start(probed, true);
    task_interrupt(task); /* to learn its signal settings */
}

static void task_ended(struct task *task)
{
    struct probed *probed = task->extension_state;

    leave_space(probed);
    sigtrap_release(probed);
    map_remove(&probed->probes->threads, (uintptr_t)probed);
    vector_free(&probed->deferred);
    free(probed);
}

static void end_calls(struct task *task, enum call_state state)
{
    struct probed *probed = task->extension_state;
    struct probes *probes = probed->probes;
    struct registers registers;

    if (task->exiting && probed->stack.frames.count > 0 &&
        registers_read(task->thread.tid, &registers))
        calls_end_below(probed, registers_sp(&registers));
    frames_end_all(probed, state);
    if (task->exiting)
        allocators_on_exit(probed);
    if (task->creating && !task->fresh && state == CALL_UNFINISHED) {
        space_release(probes->orphan_origin);
        probes->orphan_origin = space_share(probed->space);
    }
}

static void withdraw(struct task *task, bool all_quiet)
{
    struct probed *probed = task->extension_state;

    if (probed->space)
        traps_remove_all(probed, task->parked, all_quiet);
}

static void task_creating(struct task *task)
{
    struct probed *probed = task->extension_state;

    if (!probed->space)
        return;
    traps_give_up_if_forbidden(probed);
    probed->seen_changes = probed->space->changes;
}

static void task_interrupted(struct task *task)
{
    struct probed *probed = task->extension_state;

    if (!probed->space)
        return;
    if (probed->space->unwanted) {
        traps_remove_all(probed, true, true);
        leave_space(probed);
        return;
    }
    note_first_stop(probed);
    traps_after_signal(probed);
    sigtrap_refresh(probed);
}

static unsigned syscall_entered(struct task *task)
{
    return calls_on_syscall(task->extension_state, &task->syscall);
}

static void watched_syscall_returned(struct task *task)
{
    struct probed *probed = task->extension_state;

    if (!probed->space)
        return;
    sigtrap_on_syscall(probed);
    if (strstr(task->syscall.name, "sigreturn"))
        traps_resume_deferred(probed);
}

static bool needs_tracer(const struct task *task)
{
    const struct probed *probed = task->extension_state;

    return probed->space && !probed->space->withdrawn;
}

static bool needs_stop(struct task *task)
{
    struct space *space = ((struct probed *)task->extension_state)->space;

    if (!space || space->areas.count == 0 || space->has_volunteer)
        return false;
    return space->has_volunteer = true;
}

struct extension *probes_new(const rule_list *rules, struct prototypes *prototypes)
{
    static const char *const watched[] = {"rt_sigaction",   "sigaction",   "signal",
                                          "rt_sigprocmask", "sigprocmask", "ssetmask",
                                          "rt_sigreturn",   "sigreturn",   NULL};
    struct probes *probes = NEW(struct probes);

    probes->extension = (struct extension){
        .watched_syscalls = watched,
        .task_started = task_started,
        .task_interrupted = task_interrupted,
        .task_creating = task_creating,
        .task_execed = task_execed,
        .syscall_entered = syscall_entered,
        .may_go_on = gate_may_go_on,
        .watched_syscall_returned = watched_syscall_returned,
        .claim_signal = traps_claim_signal,
        .end_calls = end_calls,
        .task_ended = task_ended,
        .needs_tracer = needs_tracer,
        .needs_stop = needs_stop,
        .withdraw = withdraw,
    };
    probes->prototypes = prototypes;
    rulebook_init(&probes->rules, rules);
    return &probes->extension;
}

void probes_free(struct extension *extension)
{
    struct probes *probes = CONTAINER_OF(extension, struct probes, extension);

    space_release(probes->orphan_origin);
    allocators_free(probes->heap);
    map_free(&probes->threads);
    dict_free(&probes->strings);
    rulebook_free(&probes->rules);
    free(probes);
}

struct error *probes_next_unmatched(struct extension *extension)
{
    return rulebook_next_unmatched(&CONTAINER_OF(extension, struct probes, extension)->rules);
}
