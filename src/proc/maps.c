#include "proc/maps.h"

#include "proc/procfs.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/openat2.h>
#include <sys/stat.h>
#include <sys/syscall.h>

/* start-end rwxp offset major:minor inode path */
static struct mapping parse_mapping(char *line)
{
    struct mapping mapping = {.start = strtoull(line, &line, 16)};

    mapping.end = strtoull(line + 1, &line, 16);
    mapping.readable = line[1] == 'r';
    mapping.writable = line[2] == 'w';
    mapping.executable = line[3] == 'x';
    mapping.shared = line[4] == 's';
    mapping.offset = strtoull(line + 5, &line, 16);
    line += 1 + strcspn(line + 1, " ");
    mapping.inode = strtoull(line, &line, 10);
    mapping.path = line + strspn(line, " ");
    return mapping;
}

struct maps maps_read(pid_t tid)
{
    struct maps maps = {0};
    char *rest;

    if (!proc_read(tid, "maps", &maps.text))
        return maps;
    for (char *line = strtok_r(buffer_text(&maps.text), "\n", &rest); line;
         line = strtok_r(NULL, "\n", &rest))
        vector_push(&maps.mappings, parse_mapping(line));
    return maps;
}

void maps_free(struct maps *maps)
{
    vector_free(&maps->mappings);
    buffer_free(&maps->text);
}

static int compare_to_mapping(const void *address, const void *item)
{
    const struct mapping *mapping = item;

    return extent_compare(*(const remote_addr *)address,
                          (struct extent){mapping->start, mapping->end});
}

const struct mapping *maps_find(const struct maps *maps, remote_addr address)
{
    return vector_search(&maps->mappings, &address, compare_to_mapping);
}

bool mapping_is_deleted(const struct mapping *mapping)
{
    size_t length = strlen(mapping->path), mark = strlen(DELETED_MARK);

    return length > mark && strcmp(mapping->path + length - mark, DELETED_MARK) == 0;
}

/* Opening anything else could block, or act on a device. inode: what it must be, unless 0. */
static int reopen_regular(int handle, uint64_t inode)
{
    struct stat status;

    if (handle < 0 || fstat(handle, &status) != 0)
        return -1;
    if (!S_ISREG(status.st_mode) || (inode != 0 && status.st_ino != inode)) {
        errno = ESTALE;
        return -1;
    }
    auto_free char *again = xasprintf("/proc/self/fd/%d", handle);
    return open(again, O_RDONLY | O_CLOEXEC);
}

/* The program controls the path, so nothing is opened until it is known to be the same file. */
static int open_if_mapped(const char *path, const struct mapping *mapping, bool trusted)
{
    auto_close int handle = open(path, O_PATH | O_CLOEXEC);

    return reopen_regular(handle, trusted ? 0 : mapping->inode ?: UINT64_MAX);
}

int open_in_root(pid_t tid, const char *path)
{
    auto_free char *root_link = proc_path(tid, "root");
    auto_close int root = open(root_link, O_PATH | O_CLOEXEC);

    return open_under_root(root, path);
}

int open_under_root(int root, const char *path)
{
    struct open_how how = {.flags = O_PATH | O_CLOEXEC, .resolve = RESOLVE_IN_ROOT};
    auto_close int handle = (int)syscall(SYS_openat2, root, path, &how, sizeof how);

    /* Before Linux 5.6, a link can lead out of the root. */
    if (handle < 0 && errno == ENOSYS)
        handle = openat(root, path + strspn(path, "/"), O_PATH | O_CLOEXEC);
    return reopen_regular(handle, 0);
}

int mapping_open(pid_t tid, const struct mapping *mapping)
{
    auto_free char *direct =
        proc_path(tid, "map_files/%" PRIx64 "-%" PRIx64, mapping->start, mapping->end);
    auto_free char *in_root = proc_path(tid, "root%s", mapping->path);
    auto_free char *executable = proc_path(tid, "exe");
    int fd = open_if_mapped(direct, mapping, true);

    if (fd < 0)
        fd = open_if_mapped(executable, mapping, false);
    if (fd < 0)
        fd = open_if_mapped(mapping->path, mapping, false);
    return fd >= 0 ? fd : open_if_mapped(in_root, mapping, false);
}
