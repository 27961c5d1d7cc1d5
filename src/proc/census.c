#include "proc/census.h"

#include "proc/descriptors.h"
#include "proc/procfs.h"

#include <sys/sysmacros.h>

void census_free(struct census *census)
{
    map_each(pid_list, children, &census->children) {
        vector_free(children);
        free(children);
    }
    map_each(holder_list, holders, &census->holders) {
        vector_each(holder, holders) {
            free(holder->name);
            free(holder->info);
        }
        vector_free(holders);
        free(holders);
    }
    map_free(&census->children);
    map_free(&census->holders);
    *census = (struct census){0};
}

/* The list for a key, which is made if there is none. */
static void *list_at(struct map *map, uint64_t key, size_t size)
{
    if (!map_get(map, key))
        map_put(map, key, xcalloc(1, size));
    return map_get(map, key);
}

static void visit_processes(struct census *census, void (*visit)(struct census *, pid_t))
{
    pid_list all = proc_processes();

    vector_each(pid, &all)
        if (*pid != getpid())
            visit(census, *pid);
    vector_free(&all);
}

static void note_parent(struct census *census, pid_t pid)
{
    struct proc_status status;

    if (proc_read_status(pid, &status))
        vector_push(
            (pid_list *)list_at(&census->children, (uint64_t)status.parent, sizeof(pid_list)), pid);
}

const pid_list *census_children(struct census *census, pid_t parent)
{
    if (!census->has_children)
        visit_processes(census, note_parent);
    census->has_children = true;
    return list_at(&census->children, (uint64_t)parent, sizeof(pid_list));
}

static uint64_t device_of(const struct statx *file)
{
    return makedev(file->stx_dev_major, file->stx_dev_minor);
}

static void note_descriptor(struct census *census, pid_t pid, pid_t tid, int fd)
{
    struct statx file;

    if (descriptor_status(tid, fd, &file))
        vector_push((holder_list *)list_at(&census->holders, file.stx_ino, sizeof(holder_list)),
                    (struct holder){pid, tid, fd, device_of(&file)});
}

static void note_descriptors(struct census *census, pid_t pid)
{
    pid_t tid = proc_live_thread(pid);

    if (tid == 0)
        return;

    auto_free char *directory = proc_path(tid, "fd");
    pid_list fds = file_numbered_entries(directory);
    vector_each(fd, &fds)
        note_descriptor(census, pid, tid, *fd);
    vector_free(&fds);
}

static struct holder *describe(struct holder *holder)
{
    struct buffer name = {0}, info = {0};

    if (!holder->name) {
        proc_read_comm(holder->pid, &name);
        holder->name = buffer_text(&name);
        holder->info = descriptor_info(holder->tid, holder->fd, &info);
    }
    return holder;
}

holder_list census_holders(struct census *census, const struct statx *file)
{
    holder_list found = {0};

    if (!census->has_holders)
        visit_processes(census, note_descriptors);
    census->has_holders = true;

    const holder_list *all = list_at(&census->holders, file->stx_ino, sizeof *all);
    vector_each(holder, all)
        if (holder->device == device_of(file))
            vector_push(&found, *describe(holder));
    return found;
}
