/* Turns breakpoint hits into the beginnings and ends of library calls.
 *
 * A return address is never replaced, which would break exceptions and anything else that walks
 * the stack. It gets a breakpoint, and the stack pointer tells which call has returned. */
#include "probe/state.h"

#include "desc/lookup.h"
#include "proc/memory.h"

/* Beyond this many in one thread, a call's return is not awaited. */
enum { MAX_FRAMES = 100000 };

struct frame {
    struct call call;
    struct call_frame where;
    enum target_kind kind;
    remote_addr entry;
    remote_addr function; /* the entry; for a stub, 0 until the call has reached the function */
};

static void add_resolved(struct probed *probed, const struct frame *frame, remote_addr resolved)
{
    const struct breakpoint *resolver = breakpoint_find(probed->space, frame->entry);

    for (size_t i = 0; resolver && resolved != frame->entry && i < resolver->targets.count; i++) {
        struct target target = resolver->targets.items[i];
        if (target.kind == TARGET_RESOLVER) {
            target.kind = TARGET_EXPORT;
            targets_add(probed, resolved, target);
        }
    }
}

static void end_frame(struct probed *probed, size_t index, enum call_state state, uint64_t result)
{
    struct frame *frame = probed->frames.items[index];

    vector_remove(&probed->frames, index);
    frame->call.state = state;
    frame->call.result = result;
    frame->call.ended = clock_now();
    if (frame->kind != TARGET_RESOLVER)
        task_report(probed->task, (struct event){.kind = EVENT_CALL_END,
                                                 .time = frame->call.ended,
                                                 .call = &frame->call});
    else if (state == CALL_RETURNED)
        add_resolved(probed, frame, extend(result, frame->call.abi->word_size, false));
    free(frame);
}

void calls_end_all(struct probed *probed, enum call_state state)
{
    while (probed->frames.count > 0)
        end_frame(probed, probed->frames.count - 1, state, 0);
}

/* A frame below the current one was left by a jump, or else is on another coroutine's stack. Only
 * its witness can tell. */
static bool is_abandoned(const struct probed *probed, struct call_frame frame,
                         struct call_frame current)
{
    if (frame.stack_pointer == current.stack_pointer)
        return frame.return_address != current.return_address;
    return frame.stack_pointer < current.stack_pointer && frame.witness_address &&
           memory_read_word(probed->task->thread.tid, frame.witness_address,
                            probed->space->abi->word_size) != frame.witness;
}

static void end_abandoned(struct probed *probed, struct call_frame current)
{
    while (probed->frames.count > 0 &&
           is_abandoned(probed, (*vector_last(&probed->frames))->where, current))
        end_frame(probed, probed->frames.count - 1, CALL_UNFINISHED, 0);
}

static bool is_same_frame(struct call_frame a, struct call_frame b)
{
    return a.return_address == b.return_address && a.stack_pointer == b.stack_pointer;
}

static void on_return(struct probed *probed, remote_addr address, const struct registers *registers)
{
    const struct abi *abi = probed->space->abi;
    uint64_t result = arch_function_result(abi, registers);
    size_t index = probed->frames.count;

    while (index > 0 &&
           !(probed->frames.items[index - 1]->where.return_address == address &&
             arch_returned_from(abi, probed->frames.items[index - 1]->where, registers)))
        index--;
    if (index == 0)
        return;

    /* Tail calls share their caller's frame, and return with it. */
    struct call_frame returned = probed->frames.items[index - 1]->where;
    if (index < probed->frames.count)
        end_abandoned(probed, returned);
    for (; index > 0 && is_same_frame(probed->frames.items[index - 1]->where, returned); index--)
        end_frame(probed, index - 1, CALL_RETURNED, result);
}

static bool has_name(const struct breakpoint *breakpoint, const char *name)
{
    vector_each(target, &breakpoint->targets)
        if (target->name == name)
            return true;
    return false;
}

/* Looks at the calls in progress that have this very frame. Returns whether the hit is only one
 * of them going on its way. */
static bool continues_call(struct probed *probed, const struct breakpoint *breakpoint,
                           const struct target *target, struct call_frame where)
{
    size_t count = probed->frames.count, first = count;

    while (first > 0 && is_same_frame(probed->frames.items[first - 1]->where, where))
        first--;
    for (size_t i = first; i < count; i++) {
        if (probed->frames.items[i]->entry != breakpoint->address &&
            probed->frames.items[i]->function != breakpoint->address)
            continue;
        if (callers_find_jumps(probed->space, breakpoint->address, target->name).to_start)
            return true;

        /* The same call is being made again, so the earlier one was left by a jump. */
        while (probed->frames.count > i)
            end_frame(probed, probed->frames.count - 1, CALL_UNFINISHED, 0);
        return false;
    }
    if (first == count)
        return false;

    struct frame *latest = *vector_last(&probed->frames);
    if (!latest->function && has_name(breakpoint, latest->call.name)) {
        latest->function = breakpoint->address;
        return true;
    }

    /* A tail call. It is the library's own, unless the library jumped out to a callback. */
    return target->kind == TARGET_IMPORT ||
           (target->kind == TARGET_EXPORT && latest->call.library == target->library &&
            !callers_find_jumps(probed->space, latest->function, latest->call.name).indirect);
}

/* Anything else on top of the stack could point into the middle of an instruction. */
static bool watch_return(struct space *space, remote_addr address)
{
    enum { LONGEST_CALL = 8 };
    struct breakpoint *breakpoint = breakpoint_find(space, address);

    if (!(breakpoint && breakpoint->is_return) &&
        !arch_ends_with_call(space->abi,
                             space_read_code(space, address - LONGEST_CALL, LONGEST_CALL)))
        return false;
    breakpoint = breakpoint_plant(space, address);
    if (breakpoint)
        breakpoint->is_return = true;
    return breakpoint;
}

/* The code after a call of these is often where the exception or the jump lands. */
static bool never_returns(const char *name)
{
    static const char *const names[] = {"__cxa_throw", "__cxa_rethrow", "_Unwind_Resume"};

    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(name, names[i]) == 0)
            return true;
    return strstr(name, "longjmp");
}

static void on_entry(struct probed *probed, const struct breakpoint *breakpoint,
                     const struct registers *registers)
{
    struct space *space = probed->space;
    struct call call = {.abi = space->abi};
    struct call_frame where = arch_enter_function(&call, probed->task->thread.tid, registers);
    const struct target *target = callers_choose_target(space, breakpoint, where.return_address);

    if (!target)
        return;
    end_abandoned(probed, where);
    if (continues_call(probed, breakpoint, target, where))
        return;

    struct frame *frame = NEW(struct frame);
    *frame = (struct frame){call, where, target->kind, breakpoint->address,
                            target->kind == TARGET_STUB ? 0 : breakpoint->address};
    frame->call.name = target->name;
    frame->call.library = target->library;
    frame->call.desc = abi_function(space->abi, target->library, target->name);
    vector_push(&probed->frames, frame);

    bool awaited = probed->frames.count <= MAX_FRAMES && !never_returns(target->name) &&
                   watch_return(space, where.return_address);
    frame->call.began = clock_now();
    if (frame->kind != TARGET_RESOLVER)
        task_report(probed->task, (struct event){.kind = EVENT_CALL_BEGIN,
                                                 .time = frame->call.began,
                                                 .call = &frame->call});
    if (!awaited)
        end_frame(probed, probed->frames.count - 1, CALL_UNFINISHED, 0);
}

void calls_on_breakpoint(struct probed *probed, const struct breakpoint *breakpoint,
                         const struct registers *registers)
{
    if (breakpoint->is_return)
        on_return(probed, breakpoint->address, registers);
    if (breakpoint->targets.count > 0)
        on_entry(probed, breakpoint, registers);
}
