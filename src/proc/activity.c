#include "proc/activity.h"

#include "proc/pids.h"
#include "proc/procfs.h"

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

/* Only under task/ are the times a thread's own. */
static nanoseconds read_cpu_time(pid_t tid)
{
    enum { FIELDS_FROM_NAME_TO_TIMES = 12 };
    auto_free char *path = proc_path(tid, "task/%d/stat", pid_to_listed(tid));
    auto_buffer struct buffer line = {0};
    char *field = file_read(path, &line) ? strrchr(buffer_text(&line), ')') : NULL;

    for (int i = 0; field && i < FIELDS_FROM_NAME_TO_TIMES; i++)
        field = strchr(field + 1, ' ');
    if (!field)
        return 0;

    int64_t user = strtoll(field, &field, 10), system = strtoll(field, NULL, 10);
    return (user + system) * (SECOND / sysconf(_SC_CLK_TCK));
}

bool proc_read_activity(pid_t tid, struct proc_activity *activity)
{
    auto_buffer struct buffer status = {0};

    if (!proc_read(tid, "status", &status))
        return false;
    *activity = (struct proc_activity){
        .state = *file_field(buffer_text(&status), "State"),
        .sleeps = file_number(buffer_text(&status), "voluntary_ctxt_switches", 10),
        .cpu_time = read_cpu_time(tid),
    };
    return true;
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
