/* Finishes a transfer that tracing cut short.
 *
 * A blocked write, or a read with MSG_WAITALL, returns what it has moved so far when an attach or
 * an ignored signal wakes it. The task is sent back to move the rest, and the program is given the
 * sum. At any other stop on the way, the task is first put back as the short call left it. */
#include "engine/internal.h"

#include "desc/lookup.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>

enum { FD, BUFFER, LENGTH, FLAGS };

static bool waits_for_everything(const struct call *call)
{
    uint64_t flags = call->registers[FLAGS];

    /* Through a multiplexer, the arguments are not in registers. */
    if (abi_syscall_by_number(call->abi, call->number) != call->desc)
        return false;
    if (strcmp(call->name, "recvfrom") == 0)
        return (flags & (MSG_WAITALL | MSG_DONTWAIT | MSG_PEEK)) == MSG_WAITALL;
    if (strcmp(call->name, "sendto") == 0)
        return !(flags & MSG_DONTWAIT);
    return strcmp(call->name, "write") == 0;
}

static bool is_blocking_stream(const struct task *task, int fd)
{
    auto_close int file = proc_borrow_fd(task->thread.pid, fd);
    struct stat status;
    int type = 0;

    if (file < 0 || fstat(file, &status) != 0 || (fcntl(file, F_GETFL) & O_NONBLOCK))
        return false;
    getsockopt(file, SOL_SOCKET, SO_TYPE, &type, &(socklen_t){sizeof type});
    return S_ISFIFO(status.st_mode) || type == SOCK_STREAM || isatty(file);
}

void remainder_begin(struct task *task, int signal)
{
    const struct call *call = &task->syscall;
    struct registers registers;

    if (task->engine->state == ENGINE_LEAVING || !task_find_interrupted_syscall(task, &registers))
        return;

    int64_t moved = (int64_t)registers_result(&registers);
    if (moved <= 0 || !waits_for_everything(call) || (uint64_t)moved >= call->registers[LENGTH] ||
        (signal && !task_ignores_signal(task, signal)) ||
        !is_blocking_stream(task, (int)call->registers[FD]))
        return;

    task->remainder = (struct remainder){.active = true, .cut_short = registers};
    registers_set_syscall_argument(&registers, call->abi, BUFFER,
                                   call->registers[BUFFER] + (uint64_t)moved);
    registers_set_syscall_argument(&registers, call->abi, LENGTH,
                                   call->registers[LENGTH] - (uint64_t)moved);
    registers_rewind_syscall(&registers);
    registers_write(task->thread.tid, &registers);
}

bool remainder_settle(struct task *task, int64_t moved)
{
    struct registers *registers = &task->remainder.cut_short;

    if (!task->remainder.active)
        return false;
    task->remainder.active = false;
    registers_set_result(registers, (int64_t)registers_result(registers) + MAX(moved, 0));
    registers_write(task->thread.tid, registers);
    return true;
}

pid_t engine_process_in_transfer(const struct engine *engine)
{
    map_each(const struct task, task, &engine->tasks)
        if (task->remainder.active)
            return task->thread.pid;
    return 0;
}
