/* The code that runs inside the program, and records its calls. It has no libc, variables or
 * descriptors, and a stack of its own.
 *
 * It never has to finish. Whatever it cannot do, it leaves to an ordinary stop; and at a fault or
 * a signal the tracer takes the thread out, wherever it is, and goes on from what is in the ring.
 */
#include "fast/agent/allocations.h"

#include <asm/unistd.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/uio.h>

#define SYSCALL(name, ...) machine_syscall(__NR_##name, (const uint64_t[6]){__VA_ARGS__})
#define OUTER(pointer, type, member) ((type *)((uintptr_t)(pointer)-offsetof(type, member)))

static const void *in_control(const struct control *control, control_offset offset)
{
    return (const uint8_t *)control + offset;
}

size_t capture_read_carefully(void *bytes, uint64_t address, size_t size)
{
    struct iovec local = {bytes, size}, remote = {(void *)(uintptr_t)address, size};
    int64_t count = SYSCALL(process_vm_readv, (uint64_t)SYSCALL(gettid, 0), (uintptr_t)&local, 1,
                            (uintptr_t)&remote, 1);

    return count < 0 ? 0 : (size_t)count;
}

bool capture_is_netlink(int fd)
{
    int domain = AF_UNSPEC;
    socklen_t size = sizeof domain;

    SYSCALL(getsockopt, (uint64_t)fd, SOL_SOCKET, SO_DOMAIN, (uintptr_t)&domain, (uintptr_t)&size);
    return domain == AF_NETLINK;
}

void capture_floats(uint64_t registers[8])
{
    machine_floats(registers);
}

bool capture_errno(const struct capture *capture, int *error)
{
    const struct draft *draft = OUTER(capture, const struct draft, capture);
    int64_t offset = draft->control->errno_offset;

    return offset != 0 && read_memory(draft->lane, machine_thread_pointer() + (uint64_t)offset,
                                      error, sizeof *error);
}

static bool draft_capture(struct draft *draft, control_offset plan)
{
    return plan == 0 || capture_run(in_control(draft->control, plan), &draft->capture);
}

static enum treatment treatment_for(const struct lane *lane,
                                    const struct instructions *instructions)
{
    enum treatment treatment = __atomic_load_n(&instructions->treatment, __ATOMIC_ACQUIRE);

    return treatment == TREATMENT_RECORD && !lane->is_shown ? TREATMENT_PASS : treatment;
}

static bool may_change_mask(const struct lane *lane, int how, uint64_t address)
{
    uint64_t set, blocked = lane->blocked_signals;

    if (!read_memory(lane, address, &set, sizeof set))
        return true;
    if (how != SIG_SETMASK)
        set = how == SIG_BLOCK ? blocked | set : blocked & ~set;
    return (set ^ blocked) & lane->watched_signals;
}

/* The tracer must know the actions of the signals that we can cause, and which are blocked. */
static bool concerns_watched_signals(const struct lane *lane, const struct agent_frame *frame)
{
    uint64_t number = machine_syscall_number(frame), arguments[CAPTURE_ARGUMENTS];

    if (number != __NR_rt_sigaction && number != __NR_rt_sigprocmask)
        return false;
    machine_syscall_arguments(frame, arguments);
    if (number == __NR_rt_sigaction)
        return lane->watched_signals >> (arguments[0] - 1) % 64 & 1;
    return arguments[1] != 0 && may_change_mask(lane, (int)arguments[0], arguments[1]);
}

/* The tracer must take its jumps out of code that the program means to change. */
static bool unprotects_detours(const struct control *control, const struct agent_frame *frame)
{
    const struct detoured_ranges *detoured = &control->detoured;
    uint64_t number = machine_syscall_number(frame), arguments[CAPTURE_ARGUMENTS];

    if (number != __NR_mprotect && number != __NR_pkey_mprotect)
        return false;
    machine_syscall_arguments(frame, arguments);

    uint64_t start = arguments[0], end = start + arguments[1];
    uint64_t count = __atomic_load_n(&detoured->count, __ATOMIC_ACQUIRE);
    for (size_t i = 0; (arguments[2] & PROT_WRITE) && i < count; i++)
        if (start < detoured->ranges[i].end && (detoured->ranges[i].start & -SHARED_PAGE) < end)
            return true;
    return false;
}

static bool record_syscall(struct draft *draft, const struct agent_frame *frame,
                           control_offset plan)
{
    struct call_record *call = draft_begin(draft, RECORD_SYSCALL, sizeof *call);

    if (!call)
        return false;
    call->subject = machine_syscall_number(frame);
    call->return_address = machine_syscall_end(frame);
    call->stack_pointer = draft->capture.stack_pointer = machine_stack_pointer(frame);
    machine_syscall_arguments(frame, call->arguments);
    draft->capture.arguments = call->arguments;
    draft->capture.entry = draft->capture.next;
    if (!draft_capture(draft, plan))
        return false;
    draft->capture.entry_end = draft->capture.next;
    draft_publish(draft);
    return true;
}

static bool record_syscall_end(struct draft *draft, int64_t result, control_offset plan)
{
    struct syscall_end_record *end = draft_begin(draft, RECORD_SYSCALL_END, sizeof *end);

    /* The fd must be looked up before something else gets its number. */
    if (!end || (result == -EBADF && draft->control->describes_fds))
        return false;
    end->result = draft->capture.result = (uint64_t)result;
    if (!draft_capture(draft, plan))
        return false;
    draft_publish(draft);
    return true;
}

/* A thread that must not fault would need syscalls for each element. It blocks signals, though. */
static bool vector_exceeds(const struct lane *lane, uint64_t vector, uint64_t count, uint64_t size)
{
    struct iovec element;

    for (; count > 0 && lane->may_fault && read_memory(lane, vector, &element, sizeof element);
         count--) {
        if (element.iov_len > size)
            return true;
        size -= element.iov_len;
        vector += sizeof element;
    }
    return false;
}

static bool has_written_less(const struct lane *lane, uint64_t number, const uint64_t *arguments,
                             uint64_t written)
{
    struct msghdr message;

    switch (number) {
    case __NR_write:
        return written < arguments[2];
    case __NR_sendto:
        return written < arguments[2] && !(arguments[3] & MSG_DONTWAIT);
    case __NR_writev:
        return vector_exceeds(lane, arguments[1], arguments[2], written);
    case __NR_sendmsg:
        return !(arguments[2] & MSG_DONTWAIT) && lane->may_fault &&
               read_memory(lane, arguments[1], &message, sizeof message) &&
               vector_exceeds(lane, (uintptr_t)message.msg_iov, message.msg_iovlen, written);
    default:
        return false;
    }
}

/* A signal for this thread has taken it out already, so tracing may have been the cause. */
static bool was_interrupted(const struct lane *lane, const struct agent_frame *frame,
                            int64_t result)
{
    uint64_t arguments[CAPTURE_ARGUMENTS];

    if (result <= 0)
        return result == -EINTR;
    machine_syscall_arguments(frame, arguments);
    return has_written_less(lane, machine_syscall_number(frame), arguments, (uint64_t)result) &&
           !(SYSCALL(fcntl, arguments[0], F_GETFL) & O_NONBLOCK);
}

/* Returns whether it has made the call. */
static bool on_syscall(struct draft *draft, struct agent_frame *frame)
{
    struct lane *lane = draft->lane;
    uint64_t number = machine_syscall_number(frame);

    if (number >= SYSCALL_NUMBERS)
        return false;

    const struct instructions *instructions = &draft->control->syscalls[number];
    enum treatment treatment = treatment_for(lane, instructions);
    if (treatment < TREATMENT_PASS || concerns_watched_signals(lane, frame) ||
        unprotects_detours(draft->control, frame) ||
        (treatment == TREATMENT_RECORD && !record_syscall(draft, frame, instructions->entry)))
        return false;

    int64_t result = machine_make_syscall(frame);
    lane->passed += treatment == TREATMENT_PASS;
    if (was_interrupted(lane, frame, result) ||
        (treatment == TREATMENT_RECORD && !record_syscall_end(draft, result, instructions->exit)))
        machine_stop();
    return true;
}

static const struct instructions *find_caller(const struct control *control, control_offset hook,
                                              uint64_t return_address)
{
    for (uint32_t slot = caller_slot(hook, return_address);; slot = (slot + 1) % CALLER_SLOTS) {
        control_offset offset = __atomic_load_n(&control->callers[slot], __ATOMIC_ACQUIRE);
        const struct known_caller *caller = in_control(control, offset);

        if (offset == 0)
            return NULL;
        if (caller->hook == hook && caller->return_address == return_address)
            return &caller->instructions;
    }
}

static void await_return(struct lane *lane, const struct call_record *call, control_offset plan)
{
    struct pending_call *pending =
        pending_claim(lane, call->stack_pointer, call->return_address, plan);

    if (!pending)
        return;
    for (size_t i = 0; plan != 0 && i < CAPTURE_ARGUMENTS; i++)
        pending->arguments[i] = call->arguments[i];
    keep_order();
    pending->exit_plan = plan;
}

static bool on_function(struct draft *draft, const struct agent_frame *frame, uint64_t address)
{
    uint64_t return_address = machine_return_address(frame);
    const struct instructions *instructions =
        find_caller(draft->control, machine_hook_key(frame), return_address);
    enum treatment treatment =
        instructions ? treatment_for(draft->lane, instructions) : TREATMENT_UNKNOWN;

    draft->lane->passed += treatment == TREATMENT_PASS;
    if (treatment != TREATMENT_RECORD)
        return treatment == TREATMENT_PASS;

    struct call_record *call = draft_begin(draft, RECORD_FUNCTION, sizeof *call);
    if (!call)
        return false;
    call->subject = address;
    call->return_address = return_address;
    call->stack_pointer = draft->capture.stack_pointer = machine_stack_pointer(frame);
    machine_function_arguments(frame, call->arguments);
    draft->capture.arguments = call->arguments;
    if (!draft_capture(draft, instructions->entry))
        return false;
    await_return(draft->lane, call, instructions->exit);
    draft_publish(draft);
    return true;
}

static bool capture_return(struct draft *draft, uint64_t address, uint64_t stack_pointer)
{
    struct pending_call *pending = pending_slot(draft->lane, stack_pointer);

    draft->capture.arguments = pending->arguments;
    draft->capture.stack_pointer = stack_pointer;
    if (pending->stack_pointer != stack_pointer || pending->return_address != address ||
        pending->exit_plan == PLAN_STOP || !draft_capture(draft, pending->exit_plan))
        return false;
    pending->stack_pointer = 0;
    return true;
}

static bool on_return(struct draft *draft, const struct agent_frame *frame, uint64_t address,
                      bool captures)
{
    struct function_end_record *end = draft_begin(draft, RECORD_FUNCTION_END, sizeof *end);

    if (!end)
        return false;
    end->result = draft->capture.result = machine_function_result(frame);
    end->address = address;
    end->stack_pointer = machine_stack_pointer(frame);
    if (captures && !capture_return(draft, address, machine_former_stack_pointer(frame)))
        return false;
    draft_publish(draft);
    return true;
}

/* Returns whether the thread may go on. */
static bool on_hook(struct draft *draft, const struct agent_frame *frame)
{
    const struct hook *hook = in_control(draft->control, machine_hook_key(frame));
    enum hook_kind kind = __atomic_load_n(&hook->kind, __ATOMIC_ACQUIRE);

    if (!draft->lane->is_shown || (uint8_t)draft->control->lifeline == 0)
        return true;
    if (kind == HOOK_ALLOCATOR)
        return on_allocator(draft, frame, hook);
    if (kind == HOOK_ALLOCATOR_RETURN)
        return on_allocator_return(draft, frame);
    if (kind == HOOK_ENTRY)
        return on_function(draft, frame, hook->address);
    return kind != HOOK_IDLE &&
           on_return(draft, frame, hook->address, kind == HOOK_CAPTURING_RETURN);
}

void agent_main(struct agent_frame *frame)
{
    struct lane *lane = OUTER(frame, struct lane, frame);
    struct draft draft;

    draft.lane = lane;
    draft.control = (const struct control *)(uintptr_t)lane->control;
    draft.capture.may_fault = lane->may_fault;
    draft.capture.entry = draft.capture.entry_end = NULL;
    draft.capture.result = 0;
    if (machine_is_at_hook(frame)) {
        machine_leave_hook(frame, on_hook(&draft, frame));
        return;
    }
    lane->has_declined = !on_syscall(&draft, frame);
    machine_leave_syscall(frame, !lane->has_declined);
}
