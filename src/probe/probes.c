/* Takes part in each task's life: gives it an address space, claims its breakpoint signals, and
 * takes everything out again at the end. */
#include "probe/state.h"

#include "probe/step.h"
#include "proc/memory.h"

#include <linux/sched.h>

enum { MAX_DEFERRED = 64 };

const char *probes_intern(struct probes *probes, const char *text)
{
    char *kept = dict_get(&probes->strings, text);

    if (!kept) {
        kept = arena_copy(&probes->strings.arena, text, strlen(text));
        dict_put(&probes->strings, text, kept);
    }
    return kept;
}

static struct probed *sibling_of(const struct probes *probes, const struct task *task)
{
    map_each(struct probed, other, &probes->threads)
        if (other->task != task && other->task->thread.pid == task->thread.pid &&
            !other->task->exiting)
            return other;
    return NULL;
}

static struct space *inherit_space(struct probed *probed, const struct probed *from,
                                   struct origin origin)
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

static void task_started(struct extension *extension, struct task *task, struct origin origin)
{
    struct probes *probes = CONTAINER_OF(extension, struct probes, extension);
    struct probed *from =
        origin.creator ? origin.creator->extension_state : sibling_of(probes, task);
    struct probed *probed = NEW(struct probed);

    *probed = (struct probed){.probes = probes, .task = task};
    task->extension_state = probed;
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
static void note_first_stop(struct probed *probed, struct probed *loader)
{
    if (!probed->unstopped)
        return;
    probed->unstopped = false;
    if (--probed->space->unstopped == 0 && loader && loader->task->shown &&
        loader->space == probed->space)
        loader_start(loader);
}

static void leave_space(struct probed *probed)
{
    calls_end_all(probed, CALL_UNFINISHED);
    if (probed->unstopped)
        note_first_stop(probed, sibling_of(probed->probes, probed->task));
    space_release(probed->space);
    probed->space = NULL;
    probed->deferred.count = 0;
    probed->seen_changes = 0;
}

static void task_execed(struct task *task)
{
    struct probed *probed = task->extension_state;

    leave_space(probed);
    sigtrap_inherit(probed, NULL, false);
    if (!task->shown)
        return;
    probed->space = space_new(task->thread.tid);
    loader_start(probed);
    task_interrupt(task); /* to learn its signal settings */
}

static void task_ended(struct task *task)
{
    struct probed *probed = task->extension_state;

    leave_space(probed);
    sigtrap_release(probed);
    map_remove(&probed->probes->threads, (uintptr_t)probed);
    vector_free(&probed->frames);
    vector_free(&probed->deferred);
    free(probed);
}

static void end_calls(struct task *task, enum call_state state)
{
    struct probed *probed = task->extension_state;
    struct probes *probes = probed->probes;

    calls_end_all(probed, state);
    if (task->creating && !task->fresh && state == CALL_UNFINISHED) {
        space_release(probes->orphan_origin);
        probes->orphan_origin = space_share(probed->space);
    }
}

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

    enum slot_position position = step_out_of_slot(probed->space, &registers);
    if (position == NOT_IN_SLOT)
        return;
    registers_write(tid, &registers);
    if (position == AFTER_INSTRUCTION)
        return;
    if (probed->deferred.count == MAX_DEFERRED)
        vector_remove(&probed->deferred, 0);
    vector_push(&probed->deferred,
                (struct deferred_step){registers_pc(&registers), registers_sp(&registers)});
}

/* After a handler has returned, or a signal turned out to have none. */
static void resume_deferred(struct probed *probed)
{
    pid_t tid = probed->task->thread.tid;
    struct registers registers;

    if (probed->deferred.count == 0 || !registers_read(tid, &registers) ||
        !take_deferred(probed, registers_pc(&registers), registers_sp(&registers)))
        return;

    const struct breakpoint *breakpoint = breakpoint_find(probed->space, registers_pc(&registers));
    if (breakpoint && breakpoint->planted && breakpoint->displaced && breakpoint->displaced->slot) {
        registers_set_pc(&registers, breakpoint->displaced->slot);
        registers_write(tid, &registers);
    }
}

static void clean_space(struct probed *probed, bool stopped, bool all_quiet)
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

static void withdraw(struct task *task, bool all_quiet)
{
    struct probed *probed = task->extension_state;

    if (probed->space)
        clean_space(probed, task->parked, all_quiet);
}

/* The fd that we hold still works, but a child's would not: this is the last chance to take the
 * breakpoints out. */
static void give_up_if_forbidden(struct probed *probed)
{
    struct task *task = probed->task;

    if (probed->space->withdrawn || !memory_is_forbidden(task->thread.tid))
        return;
    clean_space(probed, false, false);
    engine_notice(task->engine,
                  "no more library calls of process %d are shown: it has become non-dumpable, "
                  "and only a tracer with CAP_SYS_PTRACE may read it",
                  task->thread.pid);
}

static void task_creating(struct task *task)
{
    struct probed *probed = task->extension_state;

    if (!probed->space)
        return;
    give_up_if_forbidden(probed);
    probed->seen_changes = probed->space->changes;
}

static void task_interrupted(struct task *task)
{
    struct probed *probed = task->extension_state;

    if (!probed->space)
        return;
    if (probed->space->unwanted) {
        clean_space(probed, true, true);
        leave_space(probed);
        return;
    }
    note_first_stop(probed, probed);
    resume_deferred(probed);
    sigtrap_refresh(probed);
}

static void watched_syscall_returned(struct task *task)
{
    struct probed *probed = task->extension_state;

    if (!probed->space)
        return;
    sigtrap_on_syscall(probed);
    if (strstr(task->syscall.name, "sigreturn"))
        resume_deferred(probed);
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
                      breakpoint->targets.items[0].name, breakpoint->targets.items[0].library);
    else
        engine_notice(engine, "some results are not shown: a breakpoint cannot stay at %#llx",
                      (unsigned long long)breakpoint->address);
}

static void on_breakpoint(struct probed *probed, struct breakpoint *breakpoint,
                          struct registers *registers)
{
    struct space *space = probed->space;
    struct task *task = probed->task;

    sigtrap_repair(probed);
    give_up_if_forbidden(probed);

    /* A record of this point is from a handler that never returned. */
    take_deferred(probed, breakpoint->address, registers_sp(registers));
    if (task->shown && !space->withdrawn)
        calls_on_breakpoint(probed, breakpoint, registers);

    bool is_loader_hook = breakpoint->address == space->loader_hook && breakpoint->planted;
    if (!step_past(space, task, breakpoint, registers))
        warn_lifted(probed, breakpoint);
    registers_write(task->thread.tid, registers);
    if (is_loader_hook)
        loader_sync(probed);
}

/* A SIGTRAP that is blocked can be delivered only because a breakpoint forced it. */
static struct breakpoint *breakpoint_hit(const struct probed *probed, const siginfo_t *signal,
                                         struct registers *registers)
{
    if (signal->si_signo != SIGTRAP ||
        !(arch_is_breakpoint_signal(signal) || probed->trap_blocked) ||
        !registers_read(probed->task->thread.tid, registers))
        return NULL;

    struct breakpoint *breakpoint =
        breakpoint_find(probed->space, arch_breakpoint_address(registers));
    if (breakpoint && !breakpoint->planted && space_has_trap_at(probed->space, breakpoint->address))
        return NULL; /* the program has put its own where ours once was */
    return breakpoint;
}

static bool claim_signal(struct task *task, const siginfo_t *signal)
{
    struct probed *probed = task->extension_state;
    struct registers registers;

    if (!probed->space)
        return false;

    struct breakpoint *breakpoint = breakpoint_hit(probed, signal, &registers);
    if (breakpoint) {
        on_breakpoint(probed, breakpoint, &registers);
        if (!arch_is_breakpoint_signal(signal)) /* ours merged with one that was pending */
            tgkill(task->thread.pid, task->thread.tid, SIGTRAP);
        return true;
    }
    if (probed->space->withdrawn)
        return false;

    /* A handler changes the signal mask, and may reset itself. */
    defer_step(probed);
    probed->trap_action->stale |= signal->si_signo == SIGTRAP;
    task_interrupt(task);
    return false;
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

struct extension *probes_new(const struct probe_options *options)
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
        .watched_syscall_returned = watched_syscall_returned,
        .claim_signal = claim_signal,
        .end_calls = end_calls,
        .task_ended = task_ended,
        .needs_tracer = needs_tracer,
        .needs_stop = needs_stop,
        .withdraw = withdraw,
    };
    probes->options = *options;
    probes->matched = xcalloc(options->library_count, sizeof(bool));
    return &probes->extension;
}

void probes_free(struct extension *extension)
{
    struct probes *probes = CONTAINER_OF(extension, struct probes, extension);

    space_release(probes->orphan_origin);
    map_free(&probes->threads);
    dict_free(&probes->strings);
    vector_free(&probes->library_names);
    free(probes->matched);
    free(probes);
}
