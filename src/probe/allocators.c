/* Matches the allocator's calls with their returns, whether they stopped or were recorded. */
#include "probe/state.h"

#include "base/exhaustion.h"
#include "proc/memory.h"
#include "stack/unwinder.h"

/* How far down an allocator may call another of its functions. */
enum { MAX_NESTING = 3 };

static struct heap_listener *listener_of(const struct probed *probed)
{
    return probed->probes->heap->listener;
}

static struct heap_space *heap_of(const struct probed *probed)
{
    struct space *space = probed->space;
    struct heap_listener *listener = listener_of(probed);

    if (!space->heap) {
        space->heap = NEW(struct heap_space);
        space->heap->close = listener->close;
        space->heap->tracked = listener->open(listener, probed->task->thread.pid, !space->has_past);
    }
    return space->heap;
}

static struct heap_thread *thread_of(struct probed *probed)
{
    const struct heap_listener *listener = listener_of(probed);

    if (!probed->heap) {
        probed->heap = NEW(struct heap_thread);
        probed->heap->gate =
            (struct allocation_gate){listener->interval, listener->depth, listener->release_depth,
                                     hash_integer((uint64_t)clock_now())};
    }
    return probed->heap;
}

static void count_sample(const struct probed *probed, remote_addr address, int change)
{
    struct space *space = probed->space;

    if (listener_of(probed)->interval == 0)
        return;
    *sample_count(&space->heap->counts, address) += change;
    if (space->shortcut)
        space->shortcut->count_sample(space->shortcut, address, change);
}

/* An exception may have left the outer call. That shows if both stacks could be followed. */
static bool is_inside(const struct allocator_call *call, const struct awaited_allocation *awaited,
                      unsigned depth_limit)
{
    const struct allocator_call *outer = &awaited->call;

    if (!awaited->is_active || call->stack_pointer > outer->stack_pointer)
        return false;
    if (call->stack_pointer == outer->stack_pointer)
        return call->callers[0] == outer->callers[0] && call->function != outer->function;
    for (size_t i = 0; i < call->depth; i++)
        if (call->callers[i] == outer->callers[0])
            return true;
    return call->depth < depth_limit &&
           call->callers[call->depth - 1] != outer->callers[outer->depth - 1];
}

/* For when the outer call was not sampled. */
static bool comes_from_allocator(const struct space *space, const struct allocator_call *call)
{
    for (size_t i = 0; i < MIN(call->depth, MAX_NESTING); i++)
        vector_each(code, &space->allocator_code)
            if (extent_compare(call->callers[i] - 1, *code) == 0)
                return true;
    return false;
}

static bool is_nested(const struct probed *probed, const struct allocator_call *call)
{
    const struct heap_thread *thread = probed->heap;

    if (is_inside(call, &thread->block, gate_depth(&thread->gate, call->allocator)))
        return true;
    if (call->allocator == ALLOCATOR_FREE)
        return call->old == thread->last_free.address &&
               call->function != thread->last_free.function &&
               call->stack_pointer <= thread->last_free.stack_pointer;
    return thread->gate.interval != 0 && comes_from_allocator(probed->space, call);
}

static bool comes_from_allocator_library(const struct space *space,
                                         const struct allocator_call *call)
{
    const struct object *caller = space_object_at(space, call->callers[0]);

    return caller && caller->has_allocator && caller != space->objects.items;
}

static void tell_release(struct probed *probed, const struct allocator_call *call)
{
    pid_t tid = probed->task->thread.tid;

    UNLESS_EXHAUSTED({
        if (listener_of(probed)->released(heap_of(probed)->tracked, call, tid))
            count_sample(probed, call->old, -1);
    });
}

static void tell_allocation(struct probed *probed, const struct allocation *allocation)
{
    UNLESS_EXHAUSTED({
        remote_addr block = listener_of(probed)->allocated(heap_of(probed)->tracked, allocation);
        if (block != 0)
            count_sample(probed, block, 1);
    });
}

static void on_call(struct probed *probed, const struct allocator_call *call)
{
    struct heap_thread *thread = thread_of(probed);
    struct heap_space *heap = heap_of(probed);
    bool maps = allocator_maps(call->allocator), nested = is_nested(probed, call);
    struct awaited_allocation *awaited = maps ? &thread->mapping : &thread->block;

    if (heap->has_halted || (nested && !maps))
        return;
    if (!maps) {
        thread->last_free.function = call->function;
        thread->last_free.stack_pointer = call->stack_pointer;
        thread->last_free.address = call->allocator == ALLOCATOR_FREE ? call->old : 0;
    }
    if (call->old != 0)
        tell_release(probed, call);
    if (allocator_only_releases(call->allocator))
        return;
    awaited->is_active = true;
    awaited->is_internal = maps && (nested || comes_from_allocator_library(probed->space, call));
    memcpy(&awaited->call, call, allocator_call_size(call->depth));
}

static void on_result(struct probed *probed, struct awaited_allocation *awaited, uint64_t result)
{
    bool has_failed = allocator_maps(awaited->call.allocator) && result % MIN_PAGE_SIZE != 0;
    struct allocation allocation = {&awaited->call, has_failed ? 0 : result, task_now(probed->task),
                                    awaited->is_internal};

    awaited->is_active = false;
    if (!heap_of(probed)->has_halted)
        tell_allocation(probed, &allocation);
}

static void note_recipe(void *context, remote_addr pc, const struct recipe *recipe)
{
    struct heap_probes *probes = context;

    vector_push(&probes->lessons, (struct lesson){pc, stride_of(recipe, probes->abi)});
}

/* The first frame is the allocator's own. */
static void unwind(struct probed *probed, struct allocator_call *call, unsigned depth)
{
    struct heap_probes *probes = probed->probes->heap;

    probes->abi = probed->space->abi;

    auto_free struct stack *stack =
        unwinder_capture(probes->unwinder, &probed->task->thread, call->function);
    for (size_t i = 2; i < stack->count && call->depth < depth; i++)
        call->callers[call->depth++] = stack->frames[i].pc;
    if (stack->end == STACK_BROKEN && probes->lessons.count > 0 &&
        vector_last(&probes->lessons)->stride.is_guess)
        vector_last(&probes->lessons)->stride.kind = STRIDE_END;
    if (!is_exhausted)
        probes->listener->unwound(heap_of(probed)->tracked, stack);
}

static bool watch_return(struct space *space, remote_addr address)
{
    struct breakpoint *breakpoint = breakpoint_find(space, address);

    if (!breakpoint || !breakpoint->is_allocator_return)
        breakpoint = calls_plant_return(space, address);
    if (breakpoint)
        breakpoint->is_allocator_return = true;
    return breakpoint && breakpoint->planted;
}

static void on_entry_stop(struct probed *probed, const struct breakpoint *breakpoint,
                          const struct registers *registers, struct hit *hit)
{
    struct heap_probes *probes = probed->probes->heap;
    struct allocation_gate *gate = &thread_of(probed)->gate;
    struct call entered = {.abi = probed->space->abi};
    struct call_frame where = arch_enter_function(&entered, probed->task->thread.tid, registers);
    struct allocator_call call = {breakpoint->address, where.stack_pointer, .depth = 1,
                                  .callers = {where.return_address}};

    allocator_call_describe(&call, breakpoint->allocator, entered.registers);
    call.allocator = (uint8_t)gate_choose(gate, &heap_of(probed)->counts, &call);
    gate_advance(gate, &call);
    if (call.allocator == ALLOCATOR_NONE)
        return;
    probes->lessons.count = 0;
    if (gate_depth(gate, call.allocator) > 1)
        unwind(probed, &call, gate_depth(gate, call.allocator));
    hit->lessons = probes->lessons.items;
    hit->lesson_count = probes->lessons.count;
    on_call(probed, &call);
    if (allocator_only_releases(call.allocator))
        return;
    if (watch_return(probed->space, where.return_address)) {
        hit->watched_return = where.return_address;
        return;
    }
    probed->heap->block.is_active = probed->heap->mapping.is_active = false;
    probes->listener->missed(heap_of(probed)->tracked);
}

static void on_return_stop(struct probed *probed, struct awaited_allocation *awaited,
                           remote_addr address, const struct registers *registers)
{
    const struct abi *abi = probed->space->abi;
    const struct allocator_call *call = &awaited->call;
    uint64_t result = extend(arch_function_result(abi, registers), abi->word_size, false);

    if (!awaited->is_active || call->callers[0] != address ||
        !arch_returned_from(abi, (struct call_frame){address, call->stack_pointer}, registers))
        return;
    if (call->out != 0)
        result = (int)result == 0
                     ? memory_read_word(probed->task->thread.tid, call->out, abi->word_size)
                     : 0;
    on_result(probed, awaited, result);
}

void allocators_on_hit(struct probed *probed, const struct breakpoint *breakpoint,
                       const struct registers *registers, struct hit *hit)
{
    if (breakpoint->is_allocator_return) {
        on_return_stop(probed, &thread_of(probed)->mapping, breakpoint->address, registers);
        on_return_stop(probed, &thread_of(probed)->block, breakpoint->address, registers);
    }
    if (breakpoint->allocator != ALLOCATOR_NONE)
        on_entry_stop(probed, breakpoint, registers, hit);
}

static struct probed *following(const struct task *task)
{
    struct probed *probed = task->extension_state;

    return probed && probed->probes->heap && probed->space && task->shown ? probed : NULL;
}

void probes_replay_allocator_call(struct task *task, const struct allocator_call *call)
{
    if (following(task))
        on_call(task->extension_state, call);
}

void probes_replay_allocator_return(struct task *task, remote_addr stack_pointer, uint64_t result)
{
    struct probed *probed = following(task);
    struct heap_thread *thread = probed ? thread_of(probed) : NULL;

    if (thread && thread->mapping.is_active && thread->mapping.call.stack_pointer == stack_pointer)
        on_result(probed, &thread->mapping, result);
    if (thread && thread->block.is_active && thread->block.call.stack_pointer == stack_pointer)
        on_result(probed, &thread->block, result);
}

struct allocation_gate *probes_allocation_gate(const struct task *task)
{
    return following(task) ? &thread_of(task->extension_state)->gate : NULL;
}

const struct allocator_call *probes_awaited_allocation(const struct task *task)
{
    const struct heap_thread *thread = following(task) ? following(task)->heap : NULL;

    if (!thread || !(thread->block.is_active || thread->mapping.is_active))
        return NULL;
    return thread->block.is_active ? &thread->block.call : &thread->mapping.call;
}

const struct sample_counts *probes_sample_counts(const struct task *task)
{
    const struct heap_space *heap = following(task) ? following(task)->space->heap : NULL;

    return heap ? &heap->counts : NULL;
}

static bool has_running_heap(const struct probed *probed)
{
    return following(probed->task) && probed->space->heap && !probed->space->heap->has_halted;
}

static void halt_thread(const struct probed *probed)
{
    const struct allocator_call *call = probes_awaited_allocation(probed->task);

    listener_of(probed)->thread_halted(probed->space->heap->tracked, probed->task->thread.tid,
                                       call && call->old != 0);
}

static void halt_heap(const struct probed *probed)
{
    probed->space->heap->has_halted = true;
    UNLESS_EXHAUSTED(listener_of(probed)->halted(probed->space->heap->tracked,
                                                 probed->task->thread.tid, probed->task->exiting));
}

void allocators_on_exit(struct probed *probed)
{
    if (!has_running_heap(probed))
        return;
    halt_thread(probed);
    map_each(const struct probed, other, &probed->probes->threads)
        if (other->space == probed->space && !other->task->exiting)
            return;
    halt_heap(probed);
}

void probes_halt_heaps(const struct thread *const *threads, size_t count)
{
    void (*const steps[])(const struct probed *) = {halt_thread, halt_heap};

    for (size_t step = 0; step < COUNT_OF(steps); step++) {
        for (size_t i = 0; i < count; i++) {
            const struct task *task = CONTAINER_OF(threads[i], const struct task, thread);
            if (has_running_heap(task->extension_state))
                steps[step](task->extension_state);
        }
    }
}

void allocators_on_exec(struct probed *probed)
{
    if (has_running_heap(probed) && listener_of(probed)->replaced)
        listener_of(probed)->replaced(probed->space->heap->tracked, probed->task->thread.pid);
}

void allocators_leave(struct probed *probed)
{
    if (probed->heap && probed->task->thread.tid == probed->task->thread.pid)
        unwinder_forget(probed->probes->heap->unwinder, probed->task->thread.pid);
    free(probed->heap);
    probed->heap = NULL;
}

void allocators_release(struct heap_space *heap)
{
    if (heap)
        heap->close(heap->tracked);
    free(heap);
}

void probes_follow_allocators(struct extension *extension, struct heap_listener *listener)
{
    struct heap_probes *probes = NEW(struct heap_probes);

    probes->listener = listener;
    probes->unwinder = unwinder_new(&(struct unwinder_options){.frame_limit = listener->depth + 1U,
                                                               .bare_names = true,
                                                               .visit = note_recipe,
                                                               .context = probes});
    CONTAINER_OF(extension, struct probes, extension)->heap = probes;
}

void allocators_free(struct heap_probes *probes)
{
    if (!probes)
        return;
    unwinder_free(probes->unwinder);
    vector_free(&probes->lessons);
    free(probes);
}
