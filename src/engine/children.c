/* Follows the threads and processes that tasks create.
 *
 * A child's first stop and its creator's event come in either order. The child waits as a stranger
 * until the event says whose it is. A creator that is killed sends no event, but its
 * registers name the child. Failing that, strangers are adopted as orphans whenever no task can be
 * about to claim them. */
#include "engine/internal.h"

#include "proc/memory.h"

#include <linux/sched.h>
#include <sys/wait.h>

/* With no stops at syscalls, any task may be creating one. */
#define CREATOR_PATIENCE SECOND

enum { THREAD_FLAGS = CLONE_THREAD | CLONE_VM | CLONE_SIGHAND };

static uint64_t clone_flags(const struct task *task)
{
    switch (task_duty(task)) {
    case DUTY_VFORK:
        return CLONE_VM | CLONE_VFORK;
    case DUTY_CLONE:
        return task->syscall.registers[0];
    case DUTY_CLONE3:
        return memory_read_word(task->thread.tid, task->syscall.registers[0], sizeof(uint64_t));
    default:
        return 0;
    }
}

bool task_is_vfork_parent(const struct task *task)
{
    enum duty duty = task_duty(task);

    return task->in_syscall && duty >= DUTY_VFORK && duty <= DUTY_CLONE3 &&
           (task->clone_flags & CLONE_VFORK);
}

static void write_clone_flags(const struct task *task, uint64_t flags)
{
    const struct untraced_clone *clone = &task->untraced;
    struct registers registers;

    if (clone->address) {
        memory_write(task->thread.tid, clone->address, &flags, sizeof flags);
    } else if (registers_read(task->thread.tid, &registers)) {
        registers_set_syscall_argument(&registers, clone->abi, 0, flags);
        registers_write(task->thread.tid, &registers);
    }
}

void task_restore_clone_flags(struct task *task)
{
    if (task->untraced.active)
        write_clone_flags(task, task->untraced.flags);
    task->untraced.active = false;
}

void task_on_creating_entry(struct task *task)
{
    task->clone_flags = clone_flags(task);
    if (!(engine_ptrace_options(task->engine) & PTRACE_O_TRACECLONE))
        return;
    task_set_creating(task, true);
    if (task->engine->extension)
        task->engine->extension->task_creating(task);

    /* A child that escaped us would still have our filter or our breakpoints. */
    if (task->clone_flags & CLONE_UNTRACED) {
        task->untraced = (struct untraced_clone){
            .active = true,
            .abi = task->syscall.abi,
            .flags = task->clone_flags,
            .address = task_duty(task) == DUTY_CLONE3 ? task->syscall.registers[0] : 0};
        write_clone_flags(task, task->clone_flags & ~(uint64_t)CLONE_UNTRACED);
    }
}

static bool is_followed(const struct engine *engine, uint64_t flags)
{
    return flags & CLONE_THREAD ? engine->options.follow_threads : engine->options.follow_processes;
}

void task_on_creating_exit(struct task *task)
{
    struct engine *engine = task->engine;

    task_set_creating(task, false);
    if (engine->options.hints && task->shown && task->syscall.error == 0 &&
        !is_followed(engine, task->clone_flags))
        engine_notice(engine, "the program has started %s, which -f would trace too",
                      task->clone_flags & CLONE_THREAD ? "a thread" : "a child process");
}

static void start_child(struct task *child, struct task *creator, uint64_t flags, bool shown)
{
    struct engine *engine = child->engine;
    struct task_origin origin = {START_CREATED, creator, flags};

    if (shown && engine->state == ENGINE_TRACING && is_followed(engine, flags))
        task_show(child, origin, 1);
    task_announce(child, origin);
}

static void release_stranger(struct engine *engine, size_t index)
{
    struct stop stop = engine->strangers.items[index];

    vector_remove(&engine->strangers, index);

    /* Its stop is stale if it has reported again since. */
    if (!engine_queued_stop(engine, stop.tid))
        engine_queue_stop(engine, stop);
}

/* For a clone3 whose flags could not be read. */
static uint64_t evident_flags(pid_t child, int event)
{
    struct proc_status status;

    if (event == PTRACE_EVENT_VFORK)
        return CLONE_VM | CLONE_VFORK;
    return event == PTRACE_EVENT_CLONE && proc_read_status(child, &status) && status.pid != child
               ? THREAD_FLAGS
               : 0;
}

static size_t find_stranger(const struct engine *engine, pid_t tid)
{
    size_t index = 0;

    while (index < engine->strangers.count && engine->strangers.items[index].tid != tid)
        index++;
    return index;
}

static void adopt(struct task *creator, pid_t tid, int event)
{
    struct engine *engine = creator->engine;
    uint64_t flags = creator->clone_flags ?: evident_flags(tid, event);

    task_set_creating(creator, false);
    if (task_find(engine, tid))
        return;

    struct task *child = task_new(engine, tid, flags & CLONE_THREAD ? creator->thread.pid : tid);
    child->own_filter = creator->own_filter;
    child->has_clean_past = creator->has_clean_past && !engine->ignores_syscalls;
    if (!creator->untraced.address || !(flags & CLONE_VM))
        child->untraced = creator->untraced;
    start_child(child, creator, flags, creator->shown);

    size_t index = find_stranger(engine, tid);
    if (index < engine->strangers.count)
        release_stranger(engine, index);
}

bool task_on_child_event(struct task *task, int event)
{
    struct registers registers;
    unsigned long tid;

    if (!task_event_message(task, event, &tid))
        return false;

    /* We attached in the middle of the call. */
    if (!task->in_syscall && registers_read(task->thread.tid, &registers) &&
        task_recover_syscall(task, &registers))
        task->clone_flags = clone_flags(task);
    adopt(task, (pid_t)tid, event);
    return true;
}

/* The result is an id in the creator's pid namespace, so it must be checked against ours. */
void task_on_creator_killed(struct task *task)
{
    struct proc_status status;
    struct registers registers;

    if (!task->in_syscall || !registers_read(task->thread.tid, &registers))
        return;

    pid_t tid = (pid_t)registers_result(&registers);
    if (tid <= 0)
        task_set_creating(task, false);
    else if (!task_find(task->engine, tid) && proc_read_status(tid, &status) &&
             status.tracer == gettid())
        adopt(task, tid, PTRACE_EVENT_CLONE);
}

void engine_hold_stranger(struct engine *engine, struct stop stop)
{
    size_t index = find_stranger(engine, stop.tid);

    if (engine->ignores_syscalls)
        stop.claimed_by = clock_now() + CREATOR_PATIENCE;
    if (index < engine->strangers.count)
        engine->strangers.items[index] = stop;
    else
        vector_push(&engine->strangers, stop);
}

void engine_adopt_orphans(struct engine *engine)
{
    while (engine->strangers.count > 0 && engine->creating_count == 0) {
        struct stop stop = engine->strangers.items[0];
        struct proc_status status;

        if (engine->state == ENGINE_TRACING && engine->tasks.count > 0 &&
            clock_now() < stop.claimed_by) {
            engine_wake_by(engine, stop.claimed_by);
            return;
        }
        if (!WIFSTOPPED(stop.status) || !proc_read_status(stop.tid, &status)) {
            vector_remove(&engine->strangers, 0);
            continue;
        }
        struct task *orphan = task_new(engine, stop.tid, status.pid);
        orphan->own_filter = task_is_sandboxed(orphan, &status);
        start_child(orphan, NULL, status.pid == stop.tid ? 0 : THREAD_FLAGS, true);
        release_stranger(engine, 0);
    }
}
