#include "proc/stat.h"

#include "proc/pids.h"
#include "proc/procfs.h"

enum { FIRST_AFTER_NAME = 3 };

/* The name is in parentheses, and may have any in it. */
static bool read_stat(pid_t pid, const char *name, struct proc_stat *stat)
{
    auto_buffer struct buffer line = {0};
    const char *at = proc_read(pid, name, &line) ? strrchr(buffer_text(&line), ')') : NULL;

    *stat = (struct proc_stat){0};
    for (size_t i = FIRST_AFTER_NAME; at && i < STAT_FIELDS; i++)
        if ((at = strchr(at + 1, ' ')))
            stat->fields[i] = strtoll(at, NULL, 10);
    return at;
}

bool proc_read_stat(pid_t pid, struct proc_stat *stat)
{
    return read_stat(pid, "stat", stat);
}

bool proc_read_thread_stat(pid_t tid, struct proc_stat *stat)
{
    auto_free char *name = xasprintf("task/%d/stat", pid_to_listed(tid));

    return read_stat(tid, name, stat);
}

/* Only recent kernels say so in the status file. */
bool proc_is_kernel_thread(pid_t pid)
{
    enum { KERNEL_THREAD = 0x200000 };
    struct proc_stat stat;

    return proc_read_stat(pid, &stat) && (stat.fields[STAT_FLAGS] & KERNEL_THREAD);
}
