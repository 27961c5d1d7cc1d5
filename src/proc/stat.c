#include "proc/stat.h"

#include "proc/procfs.h"

enum { FIRST_AFTER_NAME = 3 };

/* The name is in parentheses, and may have any in it. */
bool proc_read_stat(pid_t pid, struct proc_stat *stat)
{
    auto_buffer struct buffer line = {0};
    const char *at = proc_read(pid, "stat", &line) ? strrchr(buffer_text(&line), ')') : NULL;

    *stat = (struct proc_stat){0};
    for (size_t i = FIRST_AFTER_NAME; at && i < STAT_FIELDS; i++)
        if ((at = strchr(at + 1, ' ')))
            stat->fields[i] = strtoll(at, NULL, 10);
    return at;
}
