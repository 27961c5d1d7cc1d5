/* Makes call records from syscall stops. */
#include "engine/internal.h"

#include "desc/lookup.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/prctl.h>

static void assign_duty(struct engine *engine, const char *name, enum duty duty)
{
    for (size_t i = 0; i < abi_count; i++) {
        const struct call_desc *desc = abi_syscall_by_name(&abis[i], name);
        if (desc)
            engine->duties[i][desc->index] = (uint8_t)duty;
    }
}

void engine_assign_duties(struct engine *engine)
{
    static const char *const names[] = {
        [DUTY_FORK] = "fork",       [DUTY_VFORK] = "vfork",
        [DUTY_CLONE] = "clone",     [DUTY_CLONE3] = "clone3",
        [DUTY_SECCOMP] = "seccomp", [DUTY_PRCTL] = "prctl",
        [DUTY_PTRACE] = "ptrace",   [DUTY_RESTART_SYSCALL] = "restart_syscall",
    };

    for (enum duty duty = DUTY_FORK; duty < COUNT_OF(names); duty++)
        assign_duty(engine, names[duty], duty);
    if (arch_restarts_before_signal_stop)
        assign_duty(engine, "rt_sigreturn", DUTY_SIGRETURN);
    if (engine->extension)
        for (const char *const *name = engine->extension->watched_syscalls; *name; name++)
            assign_duty(engine, *name, DUTY_EXTENSION);
}

enum duty task_duty(const struct task *task)
{
    const struct call *call = &task->syscall;

    return call->desc ? task->engine->duties[call->abi->index][call->desc->index] : DUTY_NONE;
}

bool engine_must_see(const struct engine *engine, const struct abi *abi,
                     const struct call_desc *desc)
{
    enum duty duty = engine->duties[abi->index][desc->index];

    return duty != DUTY_NONE && duty != DUTY_EXTENSION;
}

static bool read_info(const struct task *task, struct __ptrace_syscall_info *info)
{
    return ptrace(PTRACE_GET_SYSCALL_INFO, task->thread.tid, sizeof *info, info) > 0;
}

static void record_entry(struct task *task, const struct syscall_entry *entry)
{
    const struct abi *abi = entry->abi;
    uint64_t word_mask = extend(UINT64_MAX, abi->word_size, false);
    struct call *call = &task->syscall;

    clear_memory(call, sizeof *call);
    call->abi = abi;
    call->number = entry->number & word_mask;
    call->is_launch = task->before_exec;
    call->stack_pointer = entry->stack_pointer;
    call->return_address = entry->return_address;
    call->began = task_now(task);
    call->system_time = task->system_time;
    call->register_count = SYSCALL_ARGUMENTS;
    for (size_t i = 0; i < SYSCALL_ARGUMENTS; i++)
        call->registers[i] = entry->arguments[i] & word_mask;
    call->desc = abi_syscall_by_number(abi, call->number);
    if (!call->desc)
        snprintf(task->unknown_name, sizeof task->unknown_name, "syscall_%#" PRIx64, call->number);
    call->name = call->desc ? call->desc->name : task->unknown_name;
    task->thread.location = (struct location){abi, call->number, call->return_address};
    arch_unwrap_syscall(call, task->thread.source);
}

/* The ABI belongs to the call, not the process: 64-bit code can use int $0x80. */
static void record_syscall(struct task *task, const struct __ptrace_syscall_info *info)
{
    uint64_t arguments[SYSCALL_ARGUMENTS];

    memcpy(arguments, info->entry.args, sizeof arguments);
    record_entry(task,
                 &(struct syscall_entry){arch_syscall_abi(info->arch), info->entry.nr, arguments,
                                         info->stack_pointer, info->instruction_pointer});
}

bool task_recover_syscall(struct task *task, const struct registers *registers)
{
    struct __ptrace_syscall_info info;

    if (task->in_syscall || task->call_open)
        return true;
    if (registers_syscall_number(registers) < 0 || !read_info(task, &info))
        return false;

    /* The kernel forgets a call's ABI on the way out, yet we may have put the task back there. */
    if (task->syscall.abi && task->syscall.return_address == info.instruction_pointer)
        info.arch = task->syscall.abi->audit_arch;
    info.entry.nr = (uint64_t)registers_syscall_number(registers);
    for (size_t i = 0; i < SYSCALL_ARGUMENTS; i++)
        info.entry.args[i] = registers_syscall_argument(registers, arch_syscall_abi(info.arch), i);
    record_syscall(task, &info);
    return true;
}

static bool is_selected(const struct task *task)
{
    const struct call *call = &task->syscall;
    struct engine_client *client = task->engine->client;

    return task->shown && (!task->before_exec || strcmp(call->name, "execve") == 0) &&
           syscall_set_has(&task->engine->options.syscalls, call->abi, call->desc) &&
           (!client->wants || client->wants(client, &task->thread, call));
}

static bool creates_task(enum duty duty)
{
    return duty >= DUTY_FORK && duty <= DUTY_CLONE3;
}

/* Returns the signal to send. */
static int report_entry(struct task *task)
{
    struct call *call = &task->syscall;

    if (task->engine->extension)
        call->depth = task->engine->extension->syscall_entered(task);
    if (!is_selected(task))
        return 0;

    int signal = task->replay_time ? 0 : tamper_on_entry(task);
    task->call_open = true;
    task_report_call(task, EVENT_CALL_BEGIN, call);
    return signal;
}

static void report_end(struct task *task)
{
    struct call *call = &task->syscall;

    if (!task->call_open)
        return;
    task->call_open = false;
    task_report_call(task, EVENT_CALL_END, call);
}

/* Returns the signal to send. */
static int on_entry(struct task *task, const struct __ptrace_syscall_info *info)
{
    bool goes_on = task->call_open;

    if (goes_on)
        task->syscall.state = CALL_RUNNING;
    else
        record_syscall(task, info);
    task->in_syscall = true;
    restart_on_entry(task);
    crowd_note_syscall(task);

    enum duty duty = task_duty(task);
    if (duty == DUTY_RESTART_SYSCALL && !goes_on)
        task->syscall.resumes = task->interrupted_call;

    int signal = goes_on ? 0 : report_entry(task);
    if (task_call_is_replaced(task))
        return signal;
    if (creates_task(duty))
        task_on_creating_entry(task);
    else if (duty != DUTY_NONE && !task->before_exec)
        sandbox_on_entry(task);
    return signal;
}

static void on_exit_duty(struct task *task)
{
    enum duty duty = task_duty(task);

    if (task->before_exec)
        launch_on_exit(task);
    else if (creates_task(duty))
        task_on_creating_exit(task);
    else if (duty == DUTY_PRCTL && task->syscall.registers[0] == PR_SET_NAME)
        live_source_forget_comm(&task->live);
    else if (duty == DUTY_EXTENSION)
        task->engine->extension->watched_syscall_returned(task);
}

static void record_result(struct task *task, int64_t result, bool is_error)
{
    struct call *call = &task->syscall;

    call->ended = task_now(task);
    call->state = CALL_RETURNED;
    call->result = (uint64_t)result;
    call->error = is_error ? (int)-result : 0;
    call->system_time = task->system_time - call->system_time;
}

/* A call that only our look at the task has interrupted stays open, since it will go on. */
static bool is_suspended(const struct task *task)
{
    return task->is_disturbed && is_restart_error(task->syscall.error) && !task->syscall.tampered &&
           task_duty(task) == DUTY_NONE;
}

static void on_return(struct task *task, int64_t result, bool is_error)
{
    record_result(task, result, is_error);
    tamper_on_exit(task);

    bool ran = !task_call_is_replaced(task);
    bool was_remainder =
        ran && remainder_settle(task, result); /* which the kernel never restarts */
    if (ran && !was_remainder)
        restart_on_exit(task);
    if (ran)
        remainder_on_exit(task);
    task_restore_clone_flags(task);
    if (task->engine->bypass)
        task->engine->bypass->syscall_returned(task);
    if (was_remainder || !is_suspended(task))
        report_end(task);
    else
        task->syscall.system_time = task->system_time - task->syscall.system_time;
    if (ran)
        on_exit_duty(task);
    task->in_syscall = false;
}

void task_end_suspended_syscall(struct task *task)
{
    if (task->call_open && task->syscall.state == CALL_RUNNING)
        record_result(task, -ERESTARTNOINTR, true); /* it has not even begun */
    else if (task->call_open)
        task->syscall.system_time = task->system_time - task->syscall.system_time;
    report_end(task);
}

static bool is_error(int64_t result)
{
    return result < 0 && result > -MIN_PAGE_SIZE;
}

void task_begin_syscall(struct task *task, const struct syscall_entry *entry)
{
    record_entry(task, entry);
    report_entry(task);
}

void task_end_syscall(struct task *task, int64_t result)
{
    record_result(task, result, is_error(result));
    report_end(task);
}

void task_return_from_syscall(struct task *task, const struct registers *registers)
{
    int64_t result = (int64_t)registers_result(registers);

    if (!task_recover_syscall(task, registers))
        return;
    task->in_syscall = true;
    on_return(task, result, is_error(result));
}

/* The program's own filter asks for a tracer that is not there, which means ENOSYS. */
static void deny(struct task *task)
{
    struct registers registers;

    if (registers_read(task->thread.tid, &registers)) {
        registers_forget_syscall(&registers);
        registers_set_result(&registers, -ENOSYS);
        registers_write(task->thread.tid, &registers);
    }
}

int task_on_syscall_stop(struct task *task)
{
    struct __ptrace_syscall_info info;
    int signal = 0;

    if (!read_info(task, &info))
        return 0;
    if (info.op == PTRACE_SYSCALL_INFO_EXIT) {
        if (task->in_syscall)
            on_return(task, info.exit.rval, info.exit.is_error);
    } else if (info.op != PTRACE_SYSCALL_INFO_NONE) {
        /* A seccomp stop follows the entry stop, when there is one, and has the same fields. */
        if (!task->in_syscall)
            signal = on_entry(task, &info);
        if (info.op == PTRACE_SYSCALL_INFO_SECCOMP && info.seccomp.ret_data != FILTER_COOKIE)
            deny(task);
    }
    return signal;
}
