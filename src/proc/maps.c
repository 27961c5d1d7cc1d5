#include "proc/maps.h"

#include "base/untrusted.h"
#include "proc/procfs.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

/* PROCMAP_QUERY, of Linux 6.11. */
struct query {
    uint64_t size, flags, address;
    uint64_t start, end, access, page_size, offset, inode;
    uint32_t major, minor, name_size, build_id_size;
    uint64_t name, build_id;
};

enum { QUERY_READABLE = 1, QUERY_WRITABLE = 2, QUERY_EXECUTABLE = 4, QUERY_SHARED = 8 };

#define QUERY_MAPPING _IOWR('f', 17, struct query)

/* The kernel escapes nothing else. */
static char *restore_newlines(char *path)
{
    static const char escape[] = "\\012";

    for (char *at = path; (at = strstr(at, escape)); at++) {
        *at = '\n';
        memmove(at + 1, at + strlen(escape), strlen(at + strlen(escape)) + 1);
    }
    return path;
}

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
    mapping.path = restore_newlines(line + strspn(line, " "));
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

static bool query_mapping(int file, remote_addr address, struct mapping *mapping)
{
    struct query query = {.size = sizeof query, .address = address};

    if (ioctl(file, QUERY_MAPPING, &query) != 0)
        return false;
    *mapping = (struct mapping){query.start,
                                query.end,
                                query.offset,
                                query.inode,
                                .readable = query.access & QUERY_READABLE,
                                .writable = query.access & QUERY_WRITABLE,
                                .executable = query.access & QUERY_EXECUTABLE,
                                .shared = query.access & QUERY_SHARED,
                                .path = ""};
    return true;
}

struct maps maps_read_around(pid_t tid, remote_addr address)
{
    auto_free char *path = proc_path(tid, "maps");
    auto_close int file = open(path, O_RDONLY | O_CLOEXEC);
    struct mapping holder, below;
    struct maps maps = {0};

    if (!query_mapping(file, address, &holder))
        return errno == ENOENT ? maps : maps_read(tid);
    if (query_mapping(file, holder.start - 1, &below))
        vector_push(&maps.mappings, below);
    vector_push(&maps.mappings, holder);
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

int thread_root(pid_t tid)
{
    auto_free char *link = proc_path(tid, "root");

    return open(link, O_PATH | O_CLOEXEC);
}

/* Takes over the handle. The device is not compared: on btrfs and overlays, maps gives another. */
static int keep_if_mapped(int handle, const struct mapping *mapping)
{
    struct stat status;

    if (handle >= 0 && fstat(handle, &status) == 0 && status.st_ino == mapping->inode)
        return handle;
    cleanup_close(&handle);
    return -1;
}

/* The path is from our root if the file is among our mounts. The kernel gives it free of links, so
 * one that is there now was put in the file's place. */
int mapping_find_file(pid_t tid, const struct mapping *mapping)
{
    auto_free char *direct =
        proc_path(tid, "map_files/%" PRIx64 "-%" PRIx64, mapping->start, mapping->end);
    int handle = open(direct, O_PATH | O_CLOEXEC);

    if (handle >= 0)
        return handle;

    auto_free char *executable = proc_path(tid, "exe");
    if ((handle = keep_if_mapped(open(executable, O_PATH | O_CLOEXEC), mapping)) >= 0)
        return handle;

    auto_close int root = thread_root(tid);
    handle = keep_if_mapped(untrusted_find(root, mapping->path, LINKS_REFUSED), mapping);
    if (handle >= 0)
        return handle;
    return keep_if_mapped(untrusted_find(OUR_ROOT, mapping->path, LINKS_REFUSED), mapping);
}

int mapping_open(pid_t tid, const struct mapping *mapping)
{
    auto_close int handle = mapping_find_file(tid, mapping);

    return untrusted_reopen(handle, O_RDONLY);
}
