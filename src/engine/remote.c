/* Runs a syscall inside a stopped task. */
#include "engine/internal.h"

#include "desc/lookup.h"
#include "proc/maps.h"
#include "proc/memory.h"

#include <elf.h>
#include <errno.h>
#include <sys/wait.h>

enum { SEARCH_LIMIT = 1 << 20 };

static remote_addr find_bytes(pid_t tid, remote_addr start, remote_addr end, struct code wanted)
{
    uint8_t page[MIN_PAGE_SIZE];

    for (remote_addr at = start; at < end && memory_read(tid, at, page, sizeof page);
         at += sizeof page) {
        for (size_t offset = 0; offset + wanted.length <= sizeof page;
             offset += arch_instruction_alignment)
            if (page[offset] == wanted.bytes[0] &&
                memcmp(page + offset, wanted.bytes, wanted.length) == 0)
                return at + offset;
    }
    return 0;
}

/* The bytes need not be an instruction of the program's: the task stops before the next. */
static remote_addr find_syscall_instruction(pid_t tid, const struct abi *abi)
{
    struct code wanted = arch_syscall_instruction(abi);
    remote_addr vdso = proc_auxv(tid, abi->word_size, AT_SYSINFO_EHDR);
    remote_addr found = vdso ? find_bytes(tid, vdso, vdso + MIN_PAGE_SIZE, wanted) : 0;

    if (found)
        return found;

    auto_maps struct maps maps = maps_read(tid);
    vector_each(mapping, &maps.mappings)
        if (!found && mapping->executable && mapping->path[0] != '\0')
            found = find_bytes(tid, mapping->start,
                               MIN(mapping->end, mapping->start + SEARCH_LIMIT), wanted);
    return found;
}

/* Whether the kernel may have rewound the task, to restart a call. */
static bool may_be_rewound(pid_t tid, const struct abi *abi, remote_addr pc)
{
    struct code wanted = arch_syscall_instruction(abi), found;

    return arch_restarts_before_signal_stop && memory_read(tid, pc, found.bytes, wanted.length) &&
           memcmp(found.bytes, wanted.bytes, wanted.length) == 0;
}

struct borrowed_task {
    struct task *task;
    struct registers saved;
    bool killed;
    bool stop_deferred; /* SIGSTOP cannot be blocked */
    int status;
};

/* Resumes the task until a stop with this event. With 0, that is a syscall stop or a fault. */
static void run_until(struct borrowed_task *borrowed, int event)
{
    struct task *task = borrowed->task;
    int *status = &borrowed->status;

    while (!borrowed->killed) {
        if (event == PTRACE_EVENT_STOP)
            ptrace_request(PTRACE_INTERRUPT, task, 0);
        ptrace_request(PTRACE_SYSCALL, task, 0);
        if (!task_await_stop(task, status)) {
            borrowed->killed = true;
        } else if (!WIFSTOPPED(*status) || stop_event(*status) == PTRACE_EVENT_EXIT) {
            borrowed->killed = true;
            engine_queue_stop(task->engine, (struct stop){task->thread.tid, *status, 0});
        } else if (stop_event(*status) == 0 && WSTOPSIG(*status) == SIGSTOP) {
            borrowed->stop_deferred = true;
        } else if (stop_event(*status) == event) {
            return;
        }
    }
}

/* A rewound task makes our call with its own instruction. So the kernel takes that for the restart,
 * and may turn it into restart_syscall, which the task is then owed. */
static void take_over_restart(struct borrowed_task *borrowed, uint64_t number)
{
    pid_t tid = borrowed->task->thread.tid;
    struct registers registers;

    if (!registers_read(tid, &registers) || registers_syscall_number(&registers) == (int64_t)number)
        return;
    registers_prepare_syscall(&borrowed->saved, registers_pc(&borrowed->saved),
                              (uint64_t)registers_syscall_number(&registers));
    registers_set_syscall_number(&registers, number);
    registers_write(tid, &registers);
}

static int64_t run_prepared(struct borrowed_task *borrowed, const struct abi *abi, uint64_t number)
{
    struct registers registers;
    int64_t result = -EFAULT;

    run_until(borrowed, 0);
    if (WSTOPSIG(borrowed->status) == SYSCALL_STOP) {
        if (arch_restarts_before_signal_stop)
            take_over_restart(borrowed, number);
        run_until(borrowed, 0);
    }
    if (WSTOPSIG(borrowed->status) == SYSCALL_STOP &&
        registers_read(borrowed->task->thread.tid, &registers)) {
        result = (int64_t)extend(registers_result(&registers), abi->word_size, true);
        if (result < -MIN_PAGE_SIZE)
            result = (int64_t)extend((uint64_t)result, abi->word_size, false);
    }

    /* End inside the kernel's signal code, where we began, so that it still restarts any syscall
     * that the task was interrupted in. */
    run_until(borrowed, PTRACE_EVENT_STOP);
    return borrowed->killed ? -ESRCH : result;
}

static int64_t run_unsandboxed(struct task *task, const struct abi *abi, uint64_t number,
                               const uint64_t arguments[SYSCALL_ARGUMENTS])
{
    struct borrowed_task borrowed = {.task = task};
    pid_t tid = task->thread.tid;
    struct registers registers;
    uint64_t mask, all = UINT64_MAX;

    if (!registers_read(tid, &registers) || ptrace(PTRACE_GETSIGMASK, tid, sizeof mask, &mask) != 0)
        return -ESRCH;

    bool is_rewound = may_be_rewound(tid, abi, registers_pc(&registers));
    remote_addr instruction =
        is_rewound ? registers_pc(&registers) : find_syscall_instruction(tid, abi);
    if (!instruction)
        return -ENOEXEC;
    if (!is_rewound)
        task_leave_syscall(task);
    borrowed.saved = registers;
    registers_prepare_syscall(&registers, instruction, number);
    for (size_t i = 0; i < SYSCALL_ARGUMENTS; i++)
        registers_set_syscall_argument(&registers, abi, i, arguments[i]);
    registers_write(tid, &registers);
    ptrace(PTRACE_SETSIGMASK, tid, sizeof all, &all);

    int64_t result = run_prepared(&borrowed, abi, number);
    if (borrowed.killed)
        return result;
    ptrace(PTRACE_SETSIGMASK, tid, sizeof mask, &mask);
    registers_write(tid, &borrowed.saved);
    task->group_stopped = WSTOPSIG(borrowed.status) != SIGTRAP;
    if (borrowed.stop_deferred)
        tgkill(task->thread.pid, tid, SIGSTOP);
    return result;
}

int64_t task_run_syscall(struct task *task, const struct abi *abi, const char *name,
                         const uint64_t arguments[SYSCALL_ARGUMENTS])
{
    int64_t number = abi_syscall_number(abi, name);
    unsigned options = engine_ptrace_options(task->engine);
    struct proc_status status;

    if (number < 0)
        return -ENOSYS;
    if (task_was_killed(task) || !proc_read_status(task->thread.tid, &status))
        return -ESRCH;
    if (!task_is_sandboxed(task, &status))
        return run_unsandboxed(task, abi, (uint64_t)number, arguments);

    /* The kernel lets an administrator suspend a tracee's filter for just this purpose. */
    if (ptrace_request(PTRACE_SETOPTIONS, task, options | PTRACE_O_SUSPEND_SECCOMP) != 0)
        return -EPERM;
    int64_t result = run_unsandboxed(task, abi, (uint64_t)number, arguments);
    ptrace_request(PTRACE_SETOPTIONS, task, options);
    return result;
}

/* Through memory that is borrowed from its stack. */
int64_t task_exchange_action(struct task *task, const struct abi *abi, int signal,
                             struct raw_action *action, bool sets)
{
    pid_t tid = task->thread.tid;
    struct raw_action saved;
    struct registers registers;

    if (!registers_read(tid, &registers))
        return -ESRCH;

    remote_addr scratch = (registers_sp(&registers) - arch_red_zone - sizeof saved) & ~UINT64_C(15);
    if (!memory_read(tid, scratch, &saved, sizeof saved) ||
        !memory_write(tid, scratch, action, sizeof saved))
        return -EFAULT;

    const uint64_t arguments[SYSCALL_ARGUMENTS] = {(uint64_t)signal, sets ? scratch : 0,
                                                   sets ? 0 : scratch, sizeof(uint64_t)};
    int64_t result = task_run_syscall(task, abi, "rt_sigaction", arguments);
    if (result == 0 && !memory_read(tid, scratch, action, sizeof saved))
        result = -ESRCH;
    memory_write(tid, scratch, &saved, sizeof saved);
    return result;
}
