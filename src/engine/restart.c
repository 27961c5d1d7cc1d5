/* Hides the EINTR that tracing causes.
 *
 * An attach, and a signal that the program ignores, wake a traced thread that would otherwise
 * have slept on. The kernel restarts most calls after that, but not the waits listed here. For
 * those, EINTR is changed to ERESTARTNOHAND, so that the kernel restarts them unless a handler
 * runs. A restarted call would wait its whole timeout again, so the engine ends it on time. */
#include "engine/internal.h"

#include "base/text.h"
#include "proc/memory.h"

#include <errno.h>
#include <sys/socket.h>

enum timeout_form {
    TIMEOUT_NONE,
    TIMEOUT_MILLISECONDS,
    TIMEOUT_TIMESPEC,
    TIMEOUT_TIMESPEC64,
    TIMEOUT_SOCKET_RECEIVE,
    TIMEOUT_SOCKET_SEND,
};

static const struct wait_call {
    const char *name;
    enum timeout_form form;
    int argument; /* the timeout, or the socket */
    int timeout_result;
} wait_calls[] = {
    {"epoll_wait", TIMEOUT_MILLISECONDS, 3, 0},
    {"epoll_pwait", TIMEOUT_MILLISECONDS, 3, 0},
    {"epoll_pwait2", TIMEOUT_TIMESPEC64, 3, 0},
    {"io_getevents", TIMEOUT_TIMESPEC, 4, 0},
    {"io_uring_enter", TIMEOUT_NONE, 0, 0},
    {"rt_sigtimedwait", TIMEOUT_TIMESPEC, 2, -EAGAIN},
    {"rt_sigtimedwait_time64", TIMEOUT_TIMESPEC64, 2, -EAGAIN},
    {"semop", TIMEOUT_NONE, 0, 0},
    {"semtimedop", TIMEOUT_TIMESPEC, 3, -EAGAIN},
    {"semtimedop_time64", TIMEOUT_TIMESPEC64, 3, -EAGAIN},
    {"accept", TIMEOUT_SOCKET_RECEIVE, 0, -EAGAIN},
    {"accept4", TIMEOUT_SOCKET_RECEIVE, 0, -EAGAIN},
    {"read", TIMEOUT_SOCKET_RECEIVE, 0, -EAGAIN},
    {"readv", TIMEOUT_SOCKET_RECEIVE, 0, -EAGAIN},
    {"preadv2", TIMEOUT_SOCKET_RECEIVE, 0, -EAGAIN},
    {"recv", TIMEOUT_SOCKET_RECEIVE, 0, -EAGAIN},
    {"recvfrom", TIMEOUT_SOCKET_RECEIVE, 0, -EAGAIN},
    {"recvmsg", TIMEOUT_SOCKET_RECEIVE, 0, -EAGAIN},
    {"recvmmsg", TIMEOUT_SOCKET_RECEIVE, 0, -EAGAIN},
    {"recvmmsg_time64", TIMEOUT_SOCKET_RECEIVE, 0, -EAGAIN},
    {"splice", TIMEOUT_SOCKET_RECEIVE, 0, -EAGAIN},
    {"splice", TIMEOUT_SOCKET_SEND, 2, -EAGAIN},
    {"connect", TIMEOUT_SOCKET_SEND, 0, -EINPROGRESS},
    {"write", TIMEOUT_SOCKET_SEND, 0, -EAGAIN},
    {"writev", TIMEOUT_SOCKET_SEND, 0, -EAGAIN},
    {"pwritev2", TIMEOUT_SOCKET_SEND, 0, -EAGAIN},
    {"send", TIMEOUT_SOCKET_SEND, 0, -EAGAIN},
    {"sendto", TIMEOUT_SOCKET_SEND, 0, -EAGAIN},
    {"sendmsg", TIMEOUT_SOCKET_SEND, 0, -EAGAIN},
    {"sendmmsg", TIMEOUT_SOCKET_SEND, 0, -EAGAIN},
    {"sendfile", TIMEOUT_SOCKET_SEND, 0, -EAGAIN},
    {"sendfile64", TIMEOUT_SOCKET_SEND, 0, -EAGAIN},
};

#define SURELY_SLEPT (5 * MILLISECOND)
#define FOREVER (-1)
#define LONGEST_TIMEOUT_SECONDS (INT64_MAX / SECOND / 4)

static bool is_socket(const struct task *task, int fd)
{
    static const char prefix[] = "socket:[";
    auto_buffer struct buffer path = {0};
    struct source *source = task->thread.source;

    return source->fact(source, PHASE_EXIT, FACT_FD_PATH, fd, &path) &&
           starts_with(buffer_text(&path), prefix);
}

static const struct wait_call *find_wait_call(const struct task *task)
{
    for (const struct wait_call *wait = wait_calls; wait < wait_calls + COUNT_OF(wait_calls);
         wait++)
        if (strcmp(wait->name, task->syscall.name) == 0 &&
            (wait->form < TIMEOUT_SOCKET_RECEIVE ||
             is_socket(task, (int)task->syscall.registers[wait->argument])))
            return wait;
    return NULL;
}

static nanoseconds duration(uint64_t seconds, nanoseconds fraction)
{
    return seconds > LONGEST_TIMEOUT_SECONDS ? FOREVER : (nanoseconds)seconds * SECOND + fraction;
}

static nanoseconds socket_timeout(const struct task *task, int fd, int option)
{
    auto_close int socket = proc_borrow_fd(task->thread.pid, fd);
    struct timeval timeout;
    socklen_t size = sizeof timeout;

    if (getsockopt(socket, SOL_SOCKET, option, &timeout, &size) != 0)
        return FOREVER;
    return duration((uint64_t)timeout.tv_sec, timeout.tv_usec * MICROSECOND) ?: FOREVER;
}

static nanoseconds timeout_of(const struct task *task, const struct wait_call *wait)
{
    uint64_t argument = task->syscall.registers[wait->argument];
    size_t size = wait->form == TIMEOUT_TIMESPEC ? task->syscall.abi->word_size : sizeof(uint64_t);
    pid_t tid = task->thread.tid;

    switch (wait->form) {
    case TIMEOUT_MILLISECONDS:
        return (int)argument < 0 ? FOREVER : (int)argument * MILLISECOND;
    case TIMEOUT_TIMESPEC:
    case TIMEOUT_TIMESPEC64:
        return argument == 0 ? FOREVER
                             : duration(memory_read_word(tid, argument, size),
                                        (nanoseconds)memory_read_word(tid, argument + size,
                                                                      sizeof(uint32_t)));
    case TIMEOUT_SOCKET_RECEIVE:
        return socket_timeout(task, (int)argument, SO_RCVTIMEO);
    case TIMEOUT_SOCKET_SEND:
        return socket_timeout(task, (int)argument, SO_SNDTIMEO);
    default:
        return FOREVER;
    }
}

/* Where the entry was not seen, began is now, and the call gets its whole timeout once more. */
static bool begin_restart(struct task *task)
{
    const struct wait_call *wait = find_wait_call(task);

    if (wait && !task->restart.active) {
        nanoseconds timeout = timeout_of(task, wait);
        task->restart = (struct restart){
            .active = true,
            .number = task->syscall.number,
            .stack_pointer = task->syscall.stack_pointer,
            .deadline = timeout == FOREVER ? 0 : task->syscall.began + timeout,
            .timeout_result = wait->timeout_result,
        };
    }
    return wait;
}

static void write_result(const struct task *task, struct registers *registers, int result)
{
    registers_set_result(registers, result);
    registers_write(task->thread.tid, registers);
}

static void set_result(struct task *task, int result)
{
    struct registers registers;

    if (registers_read(task->thread.tid, &registers))
        write_result(task, &registers, result);
    task->syscall.result = (uint64_t)(int64_t)result;
    task->syscall.error = -result;
}

static bool is_restarted_call(const struct task *task)
{
    return task->restart.active && task->restart.number == task->syscall.number &&
           task->restart.stack_pointer == task->syscall.stack_pointer;
}

void restart_on_entry(struct task *task)
{
    struct restart *restart = &task->restart;

    task->has_left_syscall = false;
    if (task_duty(task) != DUTY_RESTART_SYSCALL)
        task->interrupted_call = NULL;
    if (!is_restarted_call(task))
        restart->active = false; /* a handler ran instead, if there was one to restart */
    else if (restart->deadline)
        engine_wake_by(task->engine, restart->deadline);
}

/* With no signal pending, only another thread that took it, or our leaving, can have woken it. */
static bool may_have_been_woken(const struct task *task)
{
    pid_list threads = proc_threads(task->thread.pid);
    bool possible = threads.count > 1 || task->engine->state != ENGINE_TRACING;

    vector_free(&threads);
    return possible && task->syscall.ended - task->syscall.began > SURELY_SLEPT;
}

/* Whether the call would have slept on without a tracer. No signal is pending if another thread
 * took it, but also if a sandbox answered EINTR, and restarting that would loop for ever. */
static bool woke_for_nothing(const struct task *task)
{
    struct proc_status status;

    if (!proc_read_status(task->thread.tid, &status))
        return false;

    uint64_t deliverable = status.pending & ~status.blocked;
    if (deliverable == 0 && task_is_sandboxed(task, &status))
        return task->restart.expired || may_have_been_woken(task);
    return (deliverable & ~proc_ignored_signals(&status)) == 0;
}

void restart_on_exit(struct task *task)
{
    struct restart *restart = &task->restart;

    /* It brings back the registers of a call that has had its result. */
    if (arch_restarts_before_signal_stop && strcmp(task->syscall.name, "rt_sigreturn") == 0) {
        restart->active = false;
        task_leave_syscall(task);
    } else if (task->syscall.error != EINTR || !begin_restart(task) || !woke_for_nothing(task)) {
        restart->active = false;
    } else if (restart->deadline && task->syscall.ended >= restart->deadline) {
        restart->active = false;
        set_result(task, restart->timeout_result);
    } else {
        set_result(task, -ERESTARTNOHAND);
        /* Only the kernel's signal code acts on that result, and another thread may have taken
         * the signal. An interrupt leads through the same code. */
        task_interrupt(task);
    }
}

void task_leave_syscall(struct task *task)
{
    task->has_left_syscall = arch_restarts_before_signal_stop;
}

bool task_find_interrupted_syscall(struct task *task, struct registers *registers)
{
    return !task->has_left_syscall && registers_read_interrupted(task->thread.tid, registers) &&
           task_recover_syscall(task, registers);
}

bool task_ignores_signal(const struct task *task, int signal)
{
    struct proc_status status;

    return proc_read_status(task->thread.tid, &status) &&
           (proc_ignored_signals(&status) & signal_bit(signal));
}

/* The errno of the syscall that the task is on its way out of, or 0. */
static int interrupted_error(struct task *task, struct registers *registers)
{
    if (!task_find_interrupted_syscall(task, registers))
        return 0;

    int error = -(int)registers_result(registers);
    bool is_unseen_again =
        task->engine->ignores_syscalls && task_duty(task) == DUTY_RESTART_SYSCALL;
    if (error == ERESTART_RESTARTBLOCK && !is_unseen_again)
        task->interrupted_call = task->syscall.desc ? task->syscall.name : NULL;
    return error;
}

const char *engine_interrupted_call(const struct engine *engine, pid_t tid)
{
    const struct task *task = task_find(engine, tid);

    return task ? task->interrupted_call : NULL;
}

/* Lets a wait fail as it would with no tracer, although we may have arranged its restart. */
static void let_fail(struct task *task, struct registers *registers, int error)
{
    if (error == EINTR || (is_restart_error(error) && is_restarted_call(task))) {
        registers_forget_syscall(registers);
        write_result(task, registers, -EINTR);
        task_leave_syscall(task);
    }
    task->restart.active = false;
}

void restart_on_signal(struct task *task, int signal)
{
    struct registers registers;
    int error = interrupted_error(task, &registers);

    if (arch_restarts_before_signal_stop && signal && (error == EINTR || task->restart.active) &&
        !task_ignores_signal(task, signal))
        let_fail(task, &registers, error);
    else if (error == EINTR && begin_restart(task))
        write_result(task, &registers, -ERESTARTNOHAND);
}

/* These calls fail after a job-control stop with no tracer too, so that stays. */
void restart_on_group_stop(struct task *task)
{
    struct registers registers;

    let_fail(task, &registers, interrupted_error(task, &registers));
}

void restart_check_deadlines(struct engine *engine)
{
    nanoseconds now = clock_now();

    map_each(struct task, task, &engine->tasks) {
        if (!task->restart.active || !task->restart.deadline || !task->in_syscall)
            continue;
        task->restart.expired = now >= task->restart.deadline;
        if (task->restart.expired)
            task_interrupt(task);
        else
            engine_wake_by(engine, task->restart.deadline);
    }
}
