/* Takes part in each task's life, and keeps track of which heap it has. */
#include "guard/state.h"

#include "proc/memory.h"

#include <linux/sched.h>

const bool guard_is_available = true;

static struct guarded_thread *thread_of(const struct task *task)
{
    return task->extension_state;
}

/* Returns whether they could be read. */
static bool read_counts(struct guarded_heap *heap, bool *was_full)
{
    struct stripe stripes[STRIPES];

    if (!heap->code || !RESIDENT_READ(heap, control.stripes, &stripes) ||
        !RESIDENT_READ(heap, control.was_full, (uint8_t *)was_full))
        return false;
    heap->passed = heap->guarded = 0;
    for (size_t i = 0; i < STRIPES; i++) {
        heap->passed += stripes[i].passed;
        heap->guarded += stripes[i].guarded;
    }
    return true;
}

void guard_count(struct guard *guard, struct guarded_heap *heap)
{
    uint64_t passed = heap->passed, guarded = heap->guarded;
    bool was_full;

    if (!read_counts(heap, &was_full))
        return;
    guard->coverage.guarded += heap->guarded - guarded;
    guard->coverage.allocations += heap->guarded - guarded + heap->passed - passed;
    guard->coverage.pool_was_full |= was_full && guard->options.sample == 0;
}

void guard_give_up(struct guarded_thread *thread, struct error *reason)
{
    auto_buffer struct buffer name = {0};

    if (!task_was_killed(thread->task) && proc_read_comm(thread->task->thread.tid, &name)) {
        thread->guard->coverage.unchecked++;
        engine_notice(thread->task->engine, "cannot check the heap of %s: %s", buffer_text(&name),
                      reason->message);
    }
    error_free(reason);
}

static struct guarded_heap *heap_new(pid_t tid)
{
    struct guarded_heap *heap = NEW(struct guarded_heap);

    heap->memory = memory_open(tid);
    return heap;
}

/* What the parent had counted before the fork is not to be counted again. */
static struct guarded_heap *heap_fork(const struct guarded_heap *parent, pid_t tid)
{
    struct guarded_heap *heap = heap_new(tid);

    heap->code = parent->code;
    heap->pool = parent->pool;
    heap->allocator = parent->allocator;
    if (parent->code)
        RESIDENT_SET(parent, control.has_forked);
    read_counts(heap, &(bool){false});
    return heap;
}

static void enter_heap(struct guarded_thread *thread, struct guarded_heap *heap)
{
    thread->heap = heap;
    thread->is_running = true;
    heap->references++;
    heap->running++;
}

/* Returns whether it was the last. */
static bool stop_running(struct guarded_thread *thread)
{
    bool was_running = thread->is_running;

    thread->is_running = false;
    return was_running && --thread->heap->running == 0;
}

static void leave_heap(struct guarded_thread *thread)
{
    struct guarded_heap *heap = thread->heap;

    stop_running(thread);
    thread->heap = NULL;
    if (!heap || --heap->references > 0)
        return;
    cleanup_close(&heap->memory);
    maps_free(&heap->maps);
    free(heap);
}

static const struct guarded_thread *thread_in(const struct guard *guard, pid_t pid)
{
    map_each(const struct guarded_thread, thread, &guard->threads)
        if (thread->task->thread.pid == pid && thread->heap)
            return thread;
    return NULL;
}

/* For a task whose creator was killed, or is slow to report it. */
static const struct guarded_thread *
find_relative(const struct guard *guard, const struct task *task, struct task_origin *origin)
{
    struct proc_status status;

    if (origin->clone_flags & CLONE_THREAD)
        return thread_in(guard, task->thread.pid);

    const struct guarded_thread *parent =
        proc_read_status(task->thread.tid, &status) ? thread_in(guard, status.parent) : NULL;
    if (parent && proc_shares_memory(task->thread.tid, parent->task->thread.tid))
        origin->clone_flags |= CLONE_VM;
    return parent;
}

/* If a heap is unknown, its requests get no answer, and so it ends its own guarding. */
static void task_started(struct extension *extension, struct task *task, struct task_origin origin)
{
    struct guard *guard = CONTAINER_OF(extension, struct guard, extension);
    const struct guarded_thread *from =
        origin.creator ? thread_of(origin.creator) : find_relative(guard, task, &origin);
    struct guarded_thread *thread = task->extension_state = NEW(struct guarded_thread);

    *thread = (struct guarded_thread){guard, task};
    map_put(&guard->threads, (uintptr_t)thread, thread);
    if (from && from->heap)
        enter_heap(thread, origin.clone_flags & CLONE_VM ? from->heap
                                                         : heap_fork(from->heap, task->thread.tid));
}

/* No syscall can be run for it until it has left the exec. */
static void task_execed(struct task *task)
{
    struct guarded_thread *thread = thread_of(task);

    leave_heap(thread);
    thread->has_execed = task->shown;
    if (task->shown)
        task_interrupt(task);
}

static void task_interrupted(struct task *task)
{
    struct guarded_thread *thread = thread_of(task);

    if (thread->has_execed && task->shown) {
        enter_heap(thread, heap_new(task->thread.tid));
        startup_begin(thread);
    }
    thread->has_execed = false;
}

static bool claim_signal(struct task *task, int number)
{
    struct guarded_thread *thread = thread_of(task);
    siginfo_t signal;

    if (!thread->heap)
        return false;
    if (!thread->heap->code)
        return number == SIGTRAP && task_read_signal(task, &signal) &&
               startup_claim_trap(thread, &signal);
    if (number == SIGSEGV)
        return task_read_signal(task, &signal) && judge_fault(thread, &signal);
    return number == REQUEST_SIGNAL && judge_request(thread);
}

static void end_calls(struct task *task, enum call_state state UNUSED)
{
    struct guarded_thread *thread = thread_of(task);

    if (!task->exiting || !stop_running(thread) || !thread->heap->code || !task->shown)
        return;
    guard_count(thread->guard, thread->heap);
    judge_at_exit(thread);
}

static void task_ended(struct task *task)
{
    struct guarded_thread *thread = thread_of(task);

    leave_heap(thread);
    map_remove(&thread->guard->threads, (uintptr_t)thread);
    free(thread);
}

static bool needs_tracer(const struct task *task)
{
    return thread_of(task)->heap && thread_of(task)->heap->startup.breakpoint;
}

static bool needs_stop(struct task *task)
{
    return needs_tracer(task);
}

/* The allocator stays, for the sake of its blocks. It opens the pool when it is next called. */
static void withdraw(struct task *task, bool all_quiet UNUSED)
{
    struct guarded_heap *heap = thread_of(task)->heap;
    uint32_t state;

    if (!heap)
        return;
    startup_cancel(heap);
    guard_count(thread_of(task)->guard, heap);
    if (heap->code && RESIDENT_READ(heap, control.state, &state) && state == GUARD_ON)
        memory_poke(heap->memory, RESIDENT_AT(heap, control.state), &(uint32_t){GUARD_UNWANTED},
                    sizeof state);
}

static void ignore(struct task *task UNUSED)
{
}

static unsigned syscall_entered(struct task *task UNUSED)
{
    return 0;
}

static bool may_go_on(struct task *task UNUSED, int signal UNUSED, bool is_leaving UNUSED)
{
    return true;
}

struct extension *guard_new(const struct guard_options *options)
{
    static const char *const none[] = {NULL};
    struct guard *guard = NEW(struct guard);

    guard->options = *options;
    guard->extension = (struct extension){
        .watched_syscalls = none,
        .ignores_syscalls = true,
        .task_started = task_started,
        .task_interrupted = task_interrupted,
        .task_creating = ignore,
        .task_execed = task_execed,
        .syscall_entered = syscall_entered,
        .watched_syscall_returned = ignore,
        .claim_signal = claim_signal,
        .may_go_on = may_go_on,
        .end_calls = end_calls,
        .task_ended = task_ended,
        .needs_tracer = needs_tracer,
        .needs_stop = needs_stop,
        .withdraw = withdraw,
    };
    return &guard->extension;
}

bool guard_has_checked(const struct extension *extension)
{
    return CONTAINER_OF(extension, const struct guard, extension)->has_checked;
}

struct heap_coverage guard_coverage(const struct extension *extension)
{
    return CONTAINER_OF(extension, const struct guard, extension)->coverage;
}

void guard_free(struct extension *extension)
{
    struct guard *guard = CONTAINER_OF(extension, struct guard, extension);

    map_free(&guard->threads);
    map_free(&guard->seen);
    free(guard);
}
