/* Decides when a thread runs with the agent.
 *
 * A bound thread has no syscall stops. The kernel turns back any syscall that it makes outside the
 * agent, with a SIGSYS that we see first, so none is missed. A thread that is not bound has nothing
 * of ours set, and its trampolines lead straight back. */
#include "fast/state.h"

#include "proc/memory.h"

#include <linux/prctl.h>
#include <linux/seccomp.h>
#include <sys/mman.h>
#include <sys/ptrace.h>

/* As in Linux 6.4, which is newer than many headers. */
enum { SET_DISPATCH = 0x4210, GET_DISPATCH = 0x4211 };
struct dispatch {
    uint64_t mode, selector, offset, length;
};

/* Binding costs a third stop at each call that must stop. */
enum { MAX_STREAK = 4 };

static bool exchange_dispatch(const struct task *task, int request, struct dispatch *dispatch)
{
    return ptrace((enum __ptrace_request)request, task->thread.tid, sizeof *dispatch, dispatch) ==
           0;
}

bool binding_is_supported(const struct task *task)
{
    return exchange_dispatch(task, GET_DISPATCH, &(struct dispatch){0});
}

/* A ban outlasts a fork and an exec, and /proc does not show it. */
void binding_check_counter(struct runner *runner)
{
    volatile int *mode = (int *)runner->place.lane->stack;

    if (runner->has_counter || runner->is_unfit)
        return;
    *mode = 0;
    task_run_syscall(runner->task, abis, "prctl",
                     ARGUMENTS(PR_GET_TSC, runner->place.address + offsetof(struct lane, stack)));
    runner->has_counter = *mode == PR_TSC_ENABLE;
    runner->is_unfit = !runner->has_counter;
    if (*mode == PR_TSC_SIGSEGV)
        host_refuse(runner->host, runner->task, "it may not read the time stamp counter");
}

static const char *find_obstacle(const struct task *task, const struct proc_status *status)
{
    auto_buffer struct buffer text = {0};
    struct dispatch own = {0};

    if (task_is_sandboxed(task, status))
        return "it has a seccomp filter";
    if (exchange_dispatch(task, GET_DISPATCH, &own) && own.mode != PR_SYS_DISPATCH_OFF)
        return "it dispatches its own syscalls";
    if (proc_read(task->thread.tid, "status", &text) && agent_disturbs(buffer_text(&text)))
        return "it has a shadow stack";
    return NULL;
}

static bool is_fit(struct runner *runner)
{
    struct host *host = runner->host;
    struct proc_status status;

    if (runner->checked == host->changes)
        return runner->is_fit;
    if (!proc_read_status(runner->task->thread.tid, &status))
        return false;

    const char *obstacle = find_obstacle(runner->task, &status);
    if (obstacle)
        host_refuse(host, runner->task, obstacle);
    runner->checked = host->changes;
    runner->is_fit = !obstacle;
    host->ignores_sigsys |= !obstacle && (status.ignored & signal_bit(SIGSYS));
    runner->catches_dispatch = status.caught & signal_bit(SIGSYS);
    runner->ignores_faults = status.ignored & FAULT_SIGNALS;
    return runner->is_fit;
}

static bool is_about_to_restart(const struct registers *registers)
{
    return registers_syscall_number(registers) >= 0 &&
           is_restart_error(-(int)registers_result(registers));
}

static bool bind_thread(struct runner *runner, bool sends_in)
{
    const struct host *host = runner->host;
    struct lane *lane = runner->place.lane;
    pid_t tid = runner->task->thread.tid;
    struct dispatch dispatch = {PR_SYS_DISPATCH_ON, host->control_address,
                                host->agent + agent_image.exempt,
                                agent_image_size - agent_image.exempt};
    struct registers registers;

    if (ptrace(PTRACE_GETSIGMASK, tid, sizeof runner->blocked, &runner->blocked) != 0 ||
        (runner->catches_dispatch && (runner->blocked & signal_bit(SIGSYS))) ||
        !registers_read(tid, &registers) || is_about_to_restart(&registers) ||
        !agent_bind(&registers, runner->place.address + offsetof(struct lane, frame)) ||
        !exchange_dispatch(runner->task, SET_DISPATCH, &dispatch))
        return false;
    lane->is_shown = runner->task->shown;
    lane->has_declined = false;
    allocations_bind(runner);
    lane->blocked_signals = runner->blocked;
    lane->may_fault = !runner->ignores_faults && !(runner->blocked & FAULT_SIGNALS);
    if (sends_in)
        agent_send_in(&registers, &lane->frame, host->agent);
    registers_write(tid, &registers);
    runner->is_bound = true;
    runner->host->bound++;
    rings_add_writer(runner);
    return true;
}

bool binding_take(struct task *task)
{
    struct runner *runner = runner_of(task);
    struct host *host = runner->host;

    if (!host || !host_is_warm(host) || host->pid != task->thread.pid || host->recalls > 0 ||
        runner->is_unfit || runner->next == NEXT_STOPS || runner->streak >= MAX_STREAK ||
        !is_fit(runner))
        return false;
    if (runner->place.lane)
        return bind_thread(runner, runner->next == NEXT_SENT_IN);
    runner->wants_lane = !install_must_wait(runner);
    if (runner->wants_lane)
        task_interrupt(task);
    return false;
}

/* Each asks again whether it may go on. */
static void release_recallers(const struct host *host)
{
    const runner_list *runners = &host->runners;

    for (size_t i = 0; i < runners->count; i++)
        if (runners->items[i]->is_recalling)
            task_release(runners->items[i]->task);
}

void binding_end(struct runner *runner, struct registers *registers)
{
    struct host *host = runner->host;

    if (registers) {
        exchange_dispatch(runner->task, SET_DISPATCH, &(struct dispatch){0});
        agent_unbind(registers, runner->place.address + offsetof(struct lane, frame));
    }
    allocations_unbind(runner);
    runner->is_bound = false;
    if (--host->bound == 0 && host->recalls > 0)
        release_recallers(host);
}

static bool is_call(const struct call *call, const char *name)
{
    return strcmp(call->name, name) == 0;
}

/* A 64-bit program can reach i386's older calls too. */
static bool sets_forced_action(const struct call *call)
{
    int signal = (int)call->registers[0];

    return (strstr(call->name, "sigaction") || is_call(call, "signal")) &&
           call->registers[1] != 0 && signal > 0 && signal < NSIG &&
           (signal_bit(signal) & FORCED_SIGNALS);
}

void binding_on_syscall(struct runner *runner)
{
    const struct call *call = &runner->task->syscall;
    struct host *host = runner->host;

    runner->fast->counts.stopped++;
    host->stops += host->state == HOST_COLD && !runner->task->before_exec;
    if (strstr(call->name, "sigaction"))
        ignoring_on_sigaction(runner);
    if (sets_forced_action(call) || is_call(call, "seccomp") || is_call(call, "prctl") ||
        is_call(call, "arch_prctl"))
        host->changes++;
    if (is_call(call, "prctl") && (int)call->registers[0] == PR_SET_TSC) {
        runner->has_counter = false;
        runner->is_unfit = true;
    }
    if (host->state != HOST_INSTALLED)
        return;
    if (strstr(call->name, "mprotect") && call->error == 0 && (call->registers[2] & PROT_WRITE))
        hooks_make_way(host, call->registers[0], align_up(call->registers[1], SHARED_PAGE));

    bool must_stop =
        call->abi != abis || treatment_of_syscall(runner, call->number) == TREATMENT_STOP;
    runner->streak = must_stop ? runner->streak + 1 : 0;
}

/* Whether the call makes the other threads unfit. */
static bool call_needs_recall(const struct task *task)
{
    const struct call *call = &task->syscall;
    int signal = (int)call->registers[0];

    if (is_call(call, "seccomp"))
        return call->registers[1] & SECCOMP_FILTER_FLAG_TSYNC;
    if (!sets_forced_action(call) || signal == SIGTRAP)
        return false;

    uint64_t handler = memory_read_word(task->thread.tid, call->registers[1], call->abi->word_size);
    return call->abi != abis || handler == (uintptr_t)SIG_IGN ||
           (signal == SIGSYS && handler != (uintptr_t)SIG_DFL);
}

/* A core is to show each thread in the program's own code. */
static bool dumps_core(const struct task *task, int signal)
{
    uint64_t dumping = FORCED_SIGNALS | signal_bit(SIGQUIT) | signal_bit(SIGILL) |
                       signal_bit(SIGABRT) | signal_bit(SIGFPE) | signal_bit(SIGXCPU) |
                       signal_bit(SIGXFSZ);
    struct proc_status status;

    return (dumping & signal_bit(signal)) && proc_read_status(task->thread.tid, &status) &&
           !((status.caught | status.ignored) & signal_bit(signal));
}

/* A recall unbinds the other threads first, and keeps them so until this one next stops. */
bool binding_may_go_on(struct task *task, int signal)
{
    struct runner *runner = runner_of(task);
    struct host *host = runner->host;

    if (!host || host->pid != task->thread.pid || !host->control)
        return true;
    if (!runner->is_recalling && host->references > 1 &&
        (task->in_syscall ? call_needs_recall(task) : signal != 0 && dumps_core(task, signal))) {
        runner->is_recalling = true;
        host->recalls++;
        vector_each(other, &host->runners)
            if ((*other)->is_bound)
                task_disturb((*other)->task);
    }
    return !runner->is_recalling || host->bound == 0;
}

void binding_end_recall(struct runner *runner)
{
    runner->host->recalls -= runner->is_recalling;
    runner->is_recalling = false;
}
