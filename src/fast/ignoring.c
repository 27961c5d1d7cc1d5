/* Keeps SIGSYS ignored for a program that wants it so, as nginx does.
 *
 * The first dispatch resets that action to the default. It cannot be put back while any thread is
 * bound, since ignoring a signal discards those that are pending, and a syscall would be lost with
 * its signal. So until we leave, it is we who ignore the signal. */
#include "fast/state.h"

#include "proc/memory.h"

#include <linux/sched.h>

static void write_ignore(const struct abi *abi, uint8_t *handler)
{
    memcpy(handler, &(uint64_t){(uintptr_t)SIG_IGN}, abi->word_size);
}

void ignoring_restore(struct task *task)
{
    struct registers registers;
    struct raw_action action = {0};

    if (!registers_read(task->thread.tid, &registers))
        return;

    const struct abi *abi = agent_suits(&registers) ? abis : &abis[1];
    if (task_exchange_action(task, abi, SIGSYS, &action, false) != 0)
        return;
    write_ignore(abi, action.bytes);
    task_exchange_action(task, abi, SIGSYS, &action, true);
}

bool ignoring_is_inherited(const struct host *parent, uint64_t clone_flags)
{
    return parent && parent->ignores_sigsys && !(clone_flags & CLONE_SIGHAND);
}

void ignoring_on_sigaction(struct runner *runner)
{
    const struct call *call = &runner->task->syscall;
    struct host *host = runner->host;
    uint8_t handler[sizeof(uint64_t)];

    if (!host->ignores_sigsys || host->pid != runner->task->thread.pid || call->error != 0 ||
        (int)call->registers[0] != SIGSYS)
        return;
    write_ignore(call->abi, handler);
    if (call->registers[2] != 0)
        memory_write(runner->task->thread.tid, call->registers[2], handler, call->abi->word_size);
    host->ignores_sigsys = call->registers[1] == 0;
}
