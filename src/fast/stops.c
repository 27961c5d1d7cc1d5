/* Puts a thread that has stopped back into the program's own code, so that no signal handler,
 * unwinder or debugger ever sees ours; and recognises the signals that we have caused. */
#include "fast/state.h"

#include <errno.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

enum { DISPATCHED = 2 }; /* the si_code of its SIGSYS */

struct stopped {
    struct runner *runner;
    struct task *task;
    struct host *host;
    int event, signal; /* one of them is 0 */
    bool was_bound;
    struct registers registers;
    enum stop_verdict verdict;
    bool has_returned; /* from a syscall in the agent */
};

static void set_mask(const struct task *task, uint64_t mask)
{
    ptrace(PTRACE_SETSIGMASK, task->thread.tid, sizeof mask, &mask);
}

/* Of the mask that a thread was bound with, only the signals that we can cause stay true. */
static void block_again(const struct task *task, int signal)
{
    uint64_t mask;

    if (ptrace(PTRACE_GETSIGMASK, task->thread.tid, sizeof mask, &mask) == 0)
        set_mask(task, mask | signal_bit(signal));
}

static int signal_code(const struct stopped *stop)
{
    siginfo_t info = {0};

    ptrace(PTRACE_GETSIGINFO, stop->task->thread.tid, NULL, &info);
    return info.si_code;
}

static bool is_fault(const struct stopped *stop)
{
    return stop->signal && (signal_bit(stop->signal) & FAULT_SIGNALS) && signal_code(stop) > 0;
}

/* The signal is ours. If one of the program's was pending too, they have merged, and the stop has
 * the details of that one. */
static void claim(struct stopped *stop, bool is_ours_alone)
{
    const struct runner *runner = stop->runner;

    if (stop->was_bound && (runner->blocked & signal_bit(stop->signal)))
        block_again(stop->task, stop->signal);
    else if (!is_ours_alone)
        return;
    if (!is_ours_alone)
        tgkill(stop->task->thread.pid, stop->task->thread.tid, stop->signal);
    stop->verdict = STOP_CLAIMED;
}

static bool is_in_agent(const struct host *host, remote_addr pc)
{
    return host->agent && pc - host->agent < agent_image_size;
}

static void leave_hook(struct stopped *stop, bool has_published)
{
    const struct detour *detour = detour_of_trampoline(stop->host, registers_pc(&stop->registers));

    trampoline_unsave(stop->task->thread.tid, &stop->registers);
    if (detour)
        registers_set_pc(&stop->registers, detour->address);
    if (has_published)
        probes_step_past(stop->task, &stop->registers);
}

static void leave_agent(struct stopped *stop)
{
    struct runner *runner = stop->runner;
    bool has_asked = registers_pc(&stop->registers) - stop->host->agent < agent_image.exempt &&
                     stop->signal == SIGSYS && agent_was_dispatched(&stop->registers);
    struct agent_visit visit =
        agent_take_out(&stop->registers, &runner->place.lane->frame, stop->host->agent);
    bool has_published = rings_has_published(runner, visit);

    if (has_asked) {
        claim(stop, signal_code(stop) == DISPATCHED);
    } else if (!visit.is_in_kernel && is_fault(stop)) {
        claim(stop, true);
        runner->next = visit.stage == VISIT_AFTER_SYSCALL ? NEXT_ANYTHING : NEXT_STOPS;
    }
    if (visit.stage == VISIT_HOOK)
        leave_hook(stop, has_published);
    else if (visit.stage == VISIT_BEFORE_SYSCALL && has_published)
        rings_retract(runner);
    stop->has_returned = visit.stage == VISIT_AFTER_SYSCALL;
}

static void leave_trampoline(struct stopped *stop, struct detour *detour)
{
    enum position position =
        trampoline_take_out(&detour->trampoline, stop->task->thread.tid, &stop->registers);
    bool has_no_stack = position == POSITION_DETOUR && is_fault(stop);

    /* A program that steps through itself would be put back for ever. */
    if (has_no_stack || (stop->signal == SIGTRAP && signal_code(stop) == TRAP_TRACE))
        writing_remove_now(stop->host, detour);
    if (has_no_stack)
        claim(stop, true);
    if (position == POSITION_PAST || position == POSITION_PUSHED)
        probes_step_past(stop->task, &stop->registers);
}

/* A negative number leaves the registers as if there had been no syscall. */
static bool was_dispatched(const struct stopped *stop)
{
    return stop->was_bound && stop->signal == SIGSYS &&
           (agent_was_dispatched(&stop->registers) ||
            ((int32_t)registers_result(&stop->registers) < 0 && signal_code(stop) == DISPATCHED));
}

static void on_dispatch(struct stopped *stop)
{
    struct runner *runner = stop->runner;
    struct __ptrace_syscall_info info = {0};
    uint64_t number = registers_result(&stop->registers);

    claim(stop, signal_code(stop) == DISPATCHED);
    ptrace(PTRACE_GET_SYSCALL_INFO, stop->task->thread.tid, sizeof info, &info);
    registers_rewind_syscall(&stop->registers);
    registers_prepare_syscall(&stop->registers, registers_pc(&stop->registers), number);
    runner->next = info.arch == abis->audit_arch && !runner->place.lane->has_declined &&
                           treatment_of_syscall(runner, number) != TREATMENT_STOP
                       ? NEXT_SENT_IN
                       : NEXT_STOPS;
}

/* That of a syscall's detour, while it was being written. The probes see to the others. */
static bool met_passing_breakpoint(const struct stopped *stop)
{
    remote_addr address = registers_pc(&stop->registers) - arch_breakpoint.length;
    const struct detour *detour = detour_find(stop->host, address);

    return detour && !detour->hook && !probes_have_breakpoint(stop->task, address) &&
           (detour->jump.length > arch_breakpoint.length || signal_code(stop) == SI_KERNEL);
}

static void leave_our_code(struct stopped *stop)
{
    remote_addr pc = registers_pc(&stop->registers);
    struct detour *detour = NULL;

    if (stop->was_bound && is_in_agent(stop->host, pc)) {
        leave_agent(stop);
    } else if ((detour = detour_of_trampoline(stop->host, pc))) {
        leave_trampoline(stop, detour);
    } else if (was_dispatched(stop)) {
        on_dispatch(stop);
    } else if (stop->signal == SIGTRAP && met_passing_breakpoint(stop)) {
        claim(stop, signal_code(stop) == SI_KERNEL);
        registers_set_pc(&stop->registers, pc - arch_breakpoint.length);
    }
}

/* The signal tells what its registers mean, so it must come first. */
static bool put_off_interrupt(const struct stopped *stop)
{
    if (stop->event != PTRACE_EVENT_STOP ||
        !(stop->was_bound || areas_hold(stop->host, registers_pc(&stop->registers))) ||
        !task_has_pending(stop->task, FORCED_SIGNALS))
        return false;
    stop->task->interrupted = true;
    ptrace(PTRACE_CONT, stop->task->thread.tid, NULL, NULL);
    return true;
}

/* A call that has been shown to begin is made before any handler runs: the kernel queues a blocked
 * signal again. It would put a real-time one behind others of its kind, so that ends the call. */
static bool put_off_signal(const struct stopped *stop)
{
    struct runner *runner = stop->runner;
    const struct task *task = stop->task;

    if (!task->call_open || task->in_syscall || task->syscall.state != CALL_RUNNING ||
        stop->signal == 0 || stop->signal == SIGSTOP || stop->signal >= SIGRTMIN ||
        ptrace(PTRACE_GETSIGMASK, task->thread.tid, sizeof runner->blocked, &runner->blocked) != 0)
        return false;
    runner->owes_mask = true;
    set_mask(task, UINT64_MAX);
    ptrace(PTRACE_SYSCALL, task->thread.tid, NULL, (uintptr_t)stop->signal);
    return true;
}

/* One that was killed in a wait has no result. */
static void end_syscall(const struct stopped *stop)
{
    struct task *task = stop->task;
    int error = -(int)registers_result(&stop->registers);

    if (stop->event == PTRACE_EVENT_EXIT && (is_restart_error(error) || error == EINTR))
        return;
    task->is_disturbed |= stop->event == PTRACE_EVENT_STOP;
    task_return_from_syscall(task, &stop->registers);
}

/* A sandbox's signal cannot be ignored. */
static bool ignore_sigsys(const struct stopped *stop)
{
    siginfo_t info;

    if (stop->signal != SIGSYS || !stop->host->ignores_sigsys ||
        stop->host->pid != stop->task->thread.pid ||
        ptrace(PTRACE_GETSIGINFO, stop->task->thread.tid, NULL, &info) != 0 || info.si_code > 0)
        return false;
    task_report(stop->task, (struct event){.kind = EVENT_SIGNAL, .signal = &info});
    return true;
}

static enum stop_verdict on_stop(struct stopped *stop)
{
    struct runner *runner = stop->runner;
    pid_t tid = stop->task->thread.tid;

    if (!registers_read(tid, &stop->registers) || put_off_interrupt(stop))
        return STOP_PUT_OFF; /* if it has been killed, that is reported next */

    const struct registers former = stop->registers;
    leave_our_code(stop);
    if (stop->was_bound)
        binding_end(runner, &stop->registers);
    if (memcmp(&former, &stop->registers, sizeof former) != 0)
        registers_write(tid, &stop->registers);
    rings_drain(runner->fast, runner);
    if (stop->has_returned)
        end_syscall(stop);
    if (runner->next == NEXT_SENT_IN && stop->verdict == STOP_CLAIMED)
        sites_on_dispatch(runner, registers_pc(&stop->registers));
    if (stop->verdict == STOP_CLAIMED || ignore_sigsys(stop))
        return STOP_CLAIMED;
    return put_off_signal(stop) ? STOP_PUT_OFF : STOP_ORDINARY;
}

enum stop_verdict stops_on_stop(struct task *task, int status)
{
    struct runner *runner = runner_of(task);
    struct fast *fast = runner->fast;
    struct stopped stop = {runner, task, runner->host, status >> 16, .was_bound = runner->is_bound};

    if (runner->owes_mask)
        set_mask(task, runner->blocked);
    runner->owes_mask = false;
    runner->next = NEXT_ANYTHING;
    if (stop.host) {
        binding_end_recall(runner);
        probes_set_shortcut(task, &stop.host->shortcut);
    }
    if (stop.host && task->creating && !task->fresh &&
        (!WIFSTOPPED(status) || stop.event == PTRACE_EVENT_EXIT)) {
        host_release(fast->orphan_origin);
        fast->orphan_origin = host_share(stop.host);
    }
    stop.signal = stop.event == 0 ? WSTOPSIG(status) : 0;
    if (stop.host && stop.host->control && WIFSTOPPED(status) && stop.signal != SYSCALL_STOP &&
        !task->in_syscall)
        return on_stop(&stop);
    rings_drain(fast, runner);
    return STOP_ORDINARY;
}
