/* The text of /proc. Its form is the kernel's, but a program chooses the names in it, and no name
 * may change what the other fields say. */
#include "tests/fuzz/fuzz.h"

#include "proc/maps.h"
#include "proc/procfs.h"
#include "proc/stat.h"

static const char *name;

/* Each file has its own way to write a newline. */
static void add_name(struct buffer *out, const char *newline)
{
    for (const char *at = name; *at; at++)
        if (*at == '\n')
            buffer_add(out, newline);
        else
            buffer_add_char(out, *at);
}

bool __wrap_file_read(const char *path, struct buffer *out)
{
    if (strcmp(basename(path), "stat") == 0) {
        buffer_add_format(out, "1 (%s) S", name);
        for (int field = 4; field <= STAT_FIELDS; field++)
            buffer_add_format(out, " %d", field);
    } else if (strcmp(basename(path), "status") == 0) {
        buffer_add(out, "Name:\t");
        add_name(out, "\\n");
        buffer_add(out, "\nState:\tS (sleeping)\nUid:\t3\t4\t5\t6\nSigBlk:\t10");
    } else {
        buffer_add(out, "1000-2000 r-xp 00003000 08:01 7    /");
        add_name(out, "\\012");
        buffer_add(out, "\n2000-3000 rw-p 00000000 00:00 0 ");
    }
    buffer_add_char(out, '\n');
    return true;
}

pid_t __wrap_pid_to_listed(pid_t pid)
{
    return pid;
}

pid_t __wrap_pid_from_listed(pid_t pid)
{
    return pid;
}

void fuzz(struct input input)
{
    auto_free char *text = take_string(&input);
    struct proc_status status;
    struct proc_stat stat;

    name = text;
    CHECK(proc_read_stat(NO_SUCH_TASK, &stat) && stat.fields[STAT_START_TIME] == STAT_START_TIME);
    CHECK(proc_read_status(NO_SUCH_TASK, &status) && status.state == 'S' && status.tracer == 0);
    CHECK(status.uid == 3 && status.effective_uid == 4 && status.blocked == 0x10);

    auto_maps struct maps maps = maps_read(NO_SUCH_TASK);
    const struct mapping *file = maps_find(&maps, 0x1000);
    CHECK(maps.mappings.count == 2 && file && file->offset == 0x3000 && file->inode == 7);
    CHECK(*file->path == '/' && *maps.mappings.items[1].path == '\0');
}
