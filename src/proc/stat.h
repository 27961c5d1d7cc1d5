/* The numbers in /proc/PID/stat. */
#ifndef PROC_STAT_H
#define PROC_STAT_H

#include "base/base.h"
#include "base/clock.h"

/* As proc(5) numbers them. Each field for children counts those that were waited for. */
enum stat_field {
    STAT_FLAGS = 9,
    STAT_MINOR_FAULTS,
    STAT_CHILDREN_MINOR_FAULTS,
    STAT_MAJOR_FAULTS,
    STAT_CHILDREN_MAJOR_FAULTS,
    STAT_USER_TIME,
    STAT_SYSTEM_TIME,
    STAT_CHILDREN_USER_TIME,
    STAT_CHILDREN_SYSTEM_TIME,
    STAT_START_TIME = 22, /* on CLOCK_BOOTTIME */
    STAT_FIELDS,
};

struct proc_stat {
    int64_t fields[STAT_FIELDS];
};

/* Of the whole process. */
bool proc_read_stat(pid_t pid, struct proc_stat *stat) MUST_CHECK;

bool proc_read_thread_stat(pid_t tid, struct proc_stat *stat) MUST_CHECK;

bool proc_is_kernel_thread(pid_t pid);

static inline nanoseconds proc_stat_time(const struct proc_stat *stat, enum stat_field field)
{
    return stat->fields[field] * (SECOND / sysconf(_SC_CLK_TCK));
}

#endif
