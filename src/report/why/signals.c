/* The signal that a process died of. A process's note is the last that may have been fatal. */
#include "report/why/inquiry.h"
#include "report/wording.h"

#include <inttypes.h>
#include <sys/wait.h>

/* How far below the stack pointer an access can be that overflows the stack. */
enum { STACK_REACH = 1 << 20, NULL_REACH = 1 << 16 };

struct last_signal {
    siginfo_t info;
    char sender[16];
    bool is_own;
    struct stack *stack;
};

static bool is_fault(const siginfo_t *info)
{
    int signal = info->si_signo;

    return info->si_code > 0 && (signal == SIGSEGV || signal == SIGBUS || signal == SIGILL ||
                                 signal == SIGFPE || signal == SIGSYS);
}

static void learn_sender(struct last_signal *last, struct model_thread *thread)
{
    auto_buffer struct buffer name = {0};
    pid_t sender = 0;

    if (last->info.si_code <= 0 && last->info.si_pid > 0)
        source_typed_fact(thread->source, FACT_TASK_ID, last->info.si_pid, &sender, sizeof sender);
    last->is_own = sender == thread->process->pid;
    if (sender != 0)
        thread->source->fact(thread->source, PHASE_EXIT, FACT_COMM, sender, &name);
    snprintf(last->sender, sizeof last->sender, "%s", buffer_text(&name));
}

/* A crash handler raises the signal again, and it is the first that tells what went wrong. */
void inquire_of_signal(struct observer *observer, struct model_thread *thread,
                       const struct event *event)
{
    if (!event->stack && !is_fault(event->signal))
        return;

    struct last_signal *last = NOTE(observer, thread->process) ?: NEW(struct last_signal);
    NOTE(observer, thread->process) = last;
    if (event->signal->si_code != SI_TKILL || event->signal->si_signo != last->info.si_signo ||
        !is_fault(&last->info)) {
        last->info = *event->signal;
        learn_sender(last, thread);
    }
    free(last->stack);
    last->stack = stack_copy(event->stack);
}

static void explain_bad_access(struct buffer *cause, const struct last_signal *last)
{
    uint64_t address = (uintptr_t)last->info.si_addr;
    remote_addr top =
        last->stack && last->stack->count > 0 ? last->stack->frames[0].stack_pointer : 0;

    if (last->info.si_code == SI_KERNEL)
        buffer_add(cause, "it used an address that cannot exist, or a privileged instruction");
    else if (address < NULL_REACH)
        buffer_add_format(cause, "it used a null pointer (address 0x%" PRIx64 ")", address);
    else if (address < top + MIN_PAGE_SIZE && address + STACK_REACH > top &&
             last->stack->end == STACK_TOO_DEEP)
        buffer_add(cause, "its stack overflowed");
    else
        buffer_add_format(cause, "it used address %#" PRIx64 ", %s", address,
                          last->info.si_code == SEGV_MAPERR ? "where nothing is mapped"
                                                            : "which its mapping does not allow");
}

static void explain_fault(struct buffer *cause, const struct last_signal *last)
{
    const siginfo_t *info = &last->info;

    if (info->si_signo == SIGSEGV)
        explain_bad_access(cause, last);
    else if (info->si_signo == SIGBUS && info->si_code == BUS_ADRERR)
        buffer_add(cause, "it used a mapping beyond the end of its file, or on a full file system");
    else if (info->si_signo == SIGFPE && info->si_code == FPE_INTDIV)
        buffer_add(cause, "it divided an integer by zero");
    else if (info->si_signo == SIGILL)
        buffer_add(cause, "it ran a trap, or an instruction that this CPU does not have");
    else if (info->si_signo == SIGSYS)
        buffer_add_format(cause, "its seccomp filter forbids syscall %d", info->si_syscall);
    else
        buffer_add(cause, strsignal(info->si_signo));
}

static void explain_signal(struct buffer *cause, int signal, const struct last_signal *last)
{
    if (signal == SIGKILL)
        buffer_add(cause, "another process killed it, or the kernel did for want of memory");
    else if (signal == SIGXCPU)
        buffer_add(cause, "it used up its CPU time (ulimit -t)");
    else if (signal == SIGXFSZ)
        buffer_add(cause, "it wrote past its limit on the size of a file (ulimit -f)");
    else if (signal == SIGPIPE)
        buffer_add(cause, "it wrote to a pipe or socket that nothing reads any longer");
    else if (!last && signal == SIGSYS)
        buffer_add(cause, "its seccomp filter forbids a syscall that it made");
    else if (last && is_fault(&last->info))
        explain_fault(cause, last);
    else if (last && last->is_own)
        buffer_add(cause, signal == SIGABRT ? "it aborted" : "it sent that to itself");
    else if (last && last->info.si_code <= 0 && last->info.si_pid > 0)
        buffer_add_format(cause, "sent by %s (pid %d)", *last->sender ? last->sender : "a process",
                          last->info.si_pid);
    else
        buffer_add(cause, strsignal(signal));
}

/* Programs end their own children in these ways. */
static bool is_dismissal(int signal)
{
    return signal == SIGPIPE || signal == SIGTERM || signal == SIGINT || signal == SIGHUP ||
           signal == SIGKILL;
}

void inquire_of_death(struct inquiry *inquiry, struct process *process)
{
    auto_free struct last_signal *last = NOTE(&inquiry->report.observer, process);
    auto_free struct stack *stack = last ? last->stack : NULL;
    auto_buffer struct buffer cause = {0};

    if (!process->has_exited || !WIFSIGNALED(process->wait_status))
        return;

    int signal = WTERMSIG(process->wait_status);
    bool was_seen = last && last->info.si_signo == signal;
    explain_signal(&cause, signal, was_seen ? last : NULL);

    struct deed deed = {process, .name = "", .time = process->ended};
    struct failure *failure =
        failures_add(&inquiry->failures, &deed, "", process->name, buffer_text(&cause));
    failure->signal = signal;
    failure->stack = was_seen ? stack_copy(stack) : NULL;
    if (process->parent != 0 && is_dismissal(signal))
        failure->gravity = GRAVITY_PROBE;
}
