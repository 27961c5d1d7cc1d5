/* Turns breakpoint hits into the beginnings and ends of library calls.
 *
 * A return address is never replaced, which would break exceptions and anything else that walks
 * the stack. It gets a breakpoint, and the stack pointer tells which call has returned. */
#include "probe/state.h"

/* Beyond this many on one stack, a call's return is not awaited. */
enum { MAX_FRAMES = 200000, MAX_TAIL_CALLS_SEARCHED = 64 };

static void add_resolved(struct probed *probed, const struct frame *frame)
{
    const struct breakpoint *resolver = breakpoint_find(probed->space, frame->call.entry);
    remote_addr resolved = frame->call.result;

    for (size_t i = 0; resolver && resolved != frame->call.entry && i < resolver->targets.count;
         i++) {
        struct target target = resolver->targets.items[i];
        if (target.is_resolver) {
            target.is_resolver = false;
            target.resolver = resolver->address;
            targets_add(probed, resolved, target);
        }
    }
}

/* The rest of the register is garbage. */
static uint64_t cut_result(const struct call *call, uint64_t result)
{
    const struct type *type = call->desc ? call->desc->signature->result : NULL;

    return type ? extend(result, type->size, type->traits & TYPE_SIGNED)
                : extend(result, call->abi->word_size, false);
}

static bool is_same_frame(struct call_frame a, struct call_frame b)
{
    return a.return_address == b.return_address && a.stack_pointer == b.stack_pointer;
}

/* One more than the index of the newest call that has just returned, or 0. */
static size_t find_returned(const struct call_stack *stack, const struct registers *registers,
                            remote_addr address)
{
    for (size_t index = stack->frames.count; index > 0; index--) {
        const struct frame *frame = stack->frames.items[index - 1];
        if (frame->where.return_address == address &&
            arch_returned_from(frame->call.abi, frame->where, registers))
            return index;
    }
    return 0;
}

/* A coroutine can be resumed by another thread than the one that made its call. */
static size_t take_from_other_thread(struct probed *probed, const struct registers *registers,
                                     remote_addr address)
{
    struct call_stack *own = &probed->stack;

    if (probed->space->references == 1 ||
        (!probed->space->has_inner_stacks && frames_stack_holds(own, registers_sp(registers))))
        return 0;
    map_each(struct probed, other, &probed->probes->threads) {
        struct call_stack *stack = &other->stack;
        size_t end = other->space == probed->space ? find_returned(stack, registers, address) : 0;
        size_t first = end;

        while (first > 0 && is_same_frame(stack->frames.items[first - 1]->where,
                                          stack->frames.items[end - 1]->where))
            first--;
        for (size_t i = first; i < end; i++) {
            stack->frames.items[first]->is_suspended = true;
            frames_move(stack, first, own);
        }
        if (end > 0)
            return own->frames.count;
    }
    return 0;
}

/* What is newer than a call that has returned, and was not left by a jump, is a coroutine's. */
static void settle_newer(struct call_stack *stack, size_t index)
{
    const struct frame *returned = stack->frames.items[index];

    if (index + 1 == stack->frames.count || returned->is_suspended)
        return;
    stack->handlers.count = MIN(stack->handlers.count, returned->handlers);
    frames_end_newer(stack, index);
    for (size_t i = index + 1; i < stack->frames.count; i++)
        stack->frames.items[i]->is_suspended = true;
}

void calls_on_return(struct probed *probed, struct call_stack *stack, remote_addr address,
                     const struct registers *registers)
{
    const struct abi *abi = probed->space->abi;
    size_t index = find_returned(stack, registers, address);

    if (index == 0 && !stack->goroutine)
        index = take_from_other_thread(probed, registers, address);
    if (index == 0)
        return;
    settle_newer(stack, index - 1);

    /* Tail calls share their caller's frame, and return with it. */
    struct frame **frames = stack->frames.items;
    struct call_frame returned = frames[index - 1]->where;
    for (; index > 0 && is_same_frame(frames[index - 1]->where, returned); index--) {
        struct frame *frame = frames[index - 1];
        frame->call.result = cut_result(&frame->call, arch_function_result(abi, registers));
        if (frame->target.is_resolver)
            add_resolved(probed, frame);
        frames_end(stack, index - 1, frame->never_returns ? CALL_UNWOUND : CALL_RETURNED);
    }
}

static bool has_symbol(const struct breakpoint *breakpoint, const char *symbol)
{
    vector_each(target, &breakpoint->targets)
        if (target->symbol == symbol)
            return true;
    return false;
}

static struct jumps jumps_of(const struct space *space, const struct frame *frame)
{
    struct breakpoint *entry = breakpoint_find(space, frame->function);

    return entry ? callers_find_jumps(space, entry) : (struct jumps){0};
}

static bool may_jump_to(const struct space *space, const struct frame *frame, remote_addr target)
{
    struct jumps jumps = jumps_of(space, frame);

    if (target == frame->function)
        return jumps.to_start;
    for (size_t i = 0; i < jumps.exit_count; i++)
        if (frame->function + (uint64_t)jumps.exits[i] == target)
            return true;
    return jumps.indirect;
}

/* Looks at the calls in progress that have this very frame. Returns whether the hit is only one
 * of them going on its way. */
static bool continues_call(struct call_stack *stack, struct breakpoint *breakpoint,
                           const struct call_site *site, struct call_frame where)
{
    const struct space *space = stack->runner->space;
    struct frame **frames = stack->frames.items;
    size_t count = stack->frames.count, first = count;

    while (first > 0 && count - first < MAX_TAIL_CALLS_SEARCHED &&
           is_same_frame(frames[first - 1]->where, where))
        first--;
    for (size_t i = first; i < count; i++) {
        if (frames[i]->call.entry != breakpoint->address &&
            frames[i]->function != breakpoint->address)
            continue;

        if (frames[i]->is_rewound) {
            frames[i]->is_rewound = false;
            return true;
        }

        /* A loop, or functions that tail-call each other. */
        if (may_jump_to(space, frames[count - 1], breakpoint->address))
            return frames[count - 1]->function == breakpoint->address || !site->is_entry;

        /* The same call is being made anew, so the earlier one was left by a jump. */
        while (stack->frames.count > i)
            frames_end(stack, stack->frames.count - 1, CALL_UNWOUND);
        return false;
    }
    if (first == count)
        return false;

    struct frame *latest = frames[count - 1];
    if (!latest->function && (latest->target.symbol == site->target.symbol ||
                              has_symbol(breakpoint, latest->target.symbol))) {
        latest->function = breakpoint->address;
        return true;
    }

    /* A tail call. It is the library's own, unless the library jumped out to a callback. */
    return !site->is_entry &&
           (site->target.kind == TARGET_IMPORT ||
            (site->target.kind == TARGET_EXPORT && latest->call.library == site->target.library &&
             !(site->is_imported && jumps_of(space, latest).indirect)));
}

/* Anything else on top of the stack could point into the middle of an instruction. */
struct breakpoint *calls_plant_return(struct space *space, remote_addr address)
{
    enum { LONGEST_CALL = 8 };
    struct code before = space_read_code(space, address - LONGEST_CALL, LONGEST_CALL);

    return arch_ends_with_call(space->abi, before) ? breakpoint_plant(space, address) : NULL;
}

static bool watch_return(struct space *space, remote_addr address)
{
    struct breakpoint *breakpoint = breakpoint_find(space, address);

    if (breakpoint && breakpoint->is_return)
        return breakpoint->planted;
    if (!(breakpoint = calls_plant_return(space, address)))
        return false;
    breakpoint->is_return = true;
    return true;
}

static void begin_call(struct call_stack *stack, const struct call_site *site, struct frame *frame)
{
    const struct call *call = &frame->call;
    bool awaited = !site->leaves_by_jump && !site->runs_main && stack->frames.count < MAX_FRAMES &&
                   (call->is_handler || watch_return(stack->runner->space, call->return_address) ||
                    frame->never_returns);

    frames_push(stack, frame);
    if (!awaited)
        frames_end(stack, stack->frames.count - 1,
                   site->leaves_by_jump ? CALL_UNWOUND : CALL_UNFINISHED);
    frames_tidy(stack);
}

static struct frame *new_frame(struct call_stack *stack, struct breakpoint *breakpoint,
                               const struct call_site *site, const struct call *entered,
                               struct call_frame where)
{
    const struct space *space = stack->runner->space;
    struct frame *frame = frames_new(stack);
    struct call *call = &frame->call;

    *call = *entered;
    call->desc = site->desc;
    call->name = site->name;
    call->symbol = site->target.symbol;
    call->library = site->target.library;
    call->caller = site->caller;
    call->is_entry = site->is_entry;
    call->in_executable = site->in_executable;
    call->is_handler = site->is_handler;
    call->return_address = where.return_address;
    frame->where = where;
    frame->target = site->target;
    frame->function = site->target.kind == TARGET_STUB ? 0 : breakpoint->address;
    frame->never_returns = callers_find_jumps(space, breakpoint).never_returns;
    return frame;
}

const struct call_site *calls_on_entry(struct probed *probed, struct breakpoint *breakpoint,
                                       const struct call *call, struct call_frame where,
                                       const struct registers *registers)
{
    const struct space *space = probed->space;
    const struct call_site *site =
        space->withdrawn ? NULL : callers_find_site(probed, breakpoint, where.return_address);

    if (!site)
        return NULL;

    struct call_stack *stack = frames_of(probed, registers, site->in_go && registers);
    frames_end_abandoned(stack, where);
    if (!continues_call(stack, breakpoint, site, where))
        begin_call(stack, site, new_frame(stack, breakpoint, site, call, where));
    return site;
}

static void on_entry(struct probed *probed, struct breakpoint *breakpoint,
                     const struct registers *registers, struct hit *hit)
{
    struct call call = {.abi = probed->space->abi, .entry = breakpoint->address};
    struct call_frame where = arch_enter_function(&call, probed->task->thread.tid, registers);

    if (where.witness == 0) /* perhaps the stack could not be read */
        traps_give_up_if_forbidden(probed);
    hit->return_address = where.return_address;

    const struct call_site *site = calls_on_entry(probed, breakpoint, &call, where, registers);
    hit->is_wanted = site != NULL;
    hit->needs_stops = site && (site->target.is_resolver || site->is_handler);
    hit->in_go = site && site->in_go;
    hit->desc = site ? site->desc : NULL;
}

static struct call_stack *stack_at(struct probed *probed, const struct registers *registers,
                                   remote_addr pc)
{
    const struct space *space = probed->space;
    const struct object *object = space->goroutines.count > 0 ? space_object_at(space, pc) : NULL;

    return frames_of(probed, registers, object && object->is_go);
}

/* Go's handler can preempt the goroutine there, which then goes on by another way. */
void calls_set_rewound(struct probed *probed, const struct registers *registers, bool is_rewound)
{
    struct call_stack *stack = stack_at(probed, registers, registers_pc(registers));
    struct frame *frame = stack->frames.count > 0 ? *vector_last(&stack->frames) : NULL;

    if (frame && stack->goroutine && frame->function == registers_pc(registers))
        frame->is_rewound = is_rewound;
    frames_tidy(stack);
}

struct hit calls_on_breakpoint(struct probed *probed, struct breakpoint *breakpoint,
                               const struct registers *registers)
{
    struct hit hit = {.stack_pointer = registers_sp(registers)};

    if (breakpoint->is_return) {
        struct call_stack *stack = stack_at(probed, registers, breakpoint->address);

        calls_on_return(probed, stack, breakpoint->address, registers);
        frames_tidy(stack);
    }
    if (breakpoint->targets.count > 0)
        on_entry(probed, breakpoint, registers, &hit);
    if (probed->probes->heap)
        allocators_on_hit(probed, breakpoint, registers, &hit);
    if (breakpoint->landmark != LANDMARK_NONE)
        landmarks_on_hit(probed, breakpoint->landmark, registers);
    return hit;
}

/* A handler returns to code that makes this syscall at once, and that must have no breakpoint. */
static void end_handlers(struct call_stack *stack, remote_addr stack_pointer)
{
    while (stack->frames.count > 0) {
        const struct frame *frame = *vector_last(&stack->frames);
        if (!frame->call.is_handler ||
            stack_pointer - frame->where.stack_pointer > 2 * (size_t)frame->call.abi->word_size)
            return;
        frames_end(stack, stack->frames.count - 1, CALL_RETURNED);
    }
}

/* vfork takes its return address off the stack for the time of the syscall. */
void calls_end_below(struct probed *probed, remote_addr stack_pointer)
{
    struct call_frame current = {.stack_pointer = stack_pointer - probed->space->abi->word_size};

    frames_end_abandoned(&probed->stack, current);
}

static unsigned depth_in_goroutine(struct probed *probed)
{
    struct registers registers;

    if (!registers_read(probed->task->thread.tid, &registers))
        return 0;

    struct call_stack *stack = stack_at(probed, &registers, registers_pc(&registers));
    unsigned depth = frames_depth_at(stack, registers_sp(&registers));
    frames_tidy(stack);
    return depth;
}

unsigned calls_on_syscall(struct probed *probed, const struct call *syscall)
{
    struct call_stack *stack = &probed->stack;

    if (!probed->space)
        return 0;
    if (strstr(syscall->name, "sigreturn")) {
        end_handlers(stack, syscall->stack_pointer);
        frames_leave_handlers(stack, syscall->stack_pointer + 1);
        return frames_depth_at(stack, 0);
    }
    if (stack->frames.count == 0)
        return probed->space->goroutines.count > 0 ? depth_in_goroutine(probed) : 0;
    calls_end_below(probed, syscall->stack_pointer);
    return frames_depth_at(stack, syscall->stack_pointer - syscall->abi->word_size);
}
