#include "proc/activity.h"

#include "proc/procfs.h"
#include "proc/stat.h"

/* "running", or NUMBER [ARGUMENT]... STACK_POINTER PC */
bool proc_read_syscall(pid_t tid, struct proc_syscall *syscall)
{
    auto_buffer struct buffer line = {0};
    char *rest;

    if (!proc_read(tid, "syscall", &line))
        return false;
    *syscall = (struct proc_syscall){.number = strtoll(buffer_text(&line), &rest, 10)};
    for (size_t i = 0; i < SYSCALL_ARGUMENTS && syscall->number >= 0; i++)
        syscall->arguments[i] = strtoull(rest, &rest, 16);
    syscall->stack_pointer = strtoull(rest, &rest, 16);
    syscall->pc = strtoull(rest, &rest, 16);
    return syscall->pc != 0;
}

bool proc_read_activity(pid_t tid, struct proc_activity *activity)
{
    struct proc_status status;
    struct proc_stat stat;

    if (!proc_read_status(tid, &status) || !proc_read_thread_stat(tid, &stat))
        return false;
    *activity = (struct proc_activity){
        .state = status.state,
        .sleeps = status.sleeps,
        .user_time = proc_stat_time(&stat, STAT_USER_TIME),
        .system_time = proc_stat_time(&stat, STAT_SYSTEM_TIME),
    };
    return true;
}

/* TIME_RUNNING TIME_QUEUED RUNS. A kernel that keeps no such figures gives zeros. */
bool proc_read_scheduling(pid_t tid, struct scheduling *scheduling)
{
    auto_buffer struct buffer line = {0};
    char *rest;

    proc_read(tid, "schedstat", &line);
    scheduling->running = strtoll(buffer_text(&line), &rest, 10);
    scheduling->queued = strtoll(rest, &rest, 10);
    scheduling->runs = strtoull(rest, NULL, 10);
    return scheduling->runs != 0;
}

/* Keys of the auxiliary vector are small, so in wide words the upper half of each is 0. Unlike the
 * program's file, the vector cannot be on a file system that does not answer. */
const struct abi *proc_abi(pid_t tid)
{
    auto_buffer struct buffer auxv = {0};
    uint32_t word_size = sizeof(uint64_t);
    uint64_t key;

    if (!proc_read(tid, "auxv", &auxv) || !auxv.bytes || auxv.length < sizeof key)
        return NULL;
    memcpy(&key, auxv.bytes, sizeof key);
    if (key > UINT32_MAX)
        word_size = sizeof(uint32_t);
    for (size_t i = 0; i < abi_count; i++)
        if (abis[i].word_size == word_size)
            return &abis[i];
    return NULL;
}
