#include "sample/code_map.h"

#include "proc/descriptors.h"
#include "proc/procfs.h"
#include "proc/stat.h"

#include <fcntl.h>
#include <sys/stat.h>

struct code_map *code_map_new(pid_t pid)
{
    struct code_map *code = NEW(struct code_map);

    code->references = 1;
    code->pid = code->inner_pid = pid;
    code->uid = getuid();
    code->root = code->namespace = code->executable = -1;
    code->root_path = xstrdup("/");
    return code;
}

static void forget_root(struct code_map *code)
{
    cleanup_close(&code->root);
    cleanup_close(&code->namespace);
    code->root = code->namespace = -1;
    free(code->root_path);
}

struct code_map *code_map_copy(const struct code_map *code, pid_t pid)
{
    struct code_map *copy = code_map_new(pid);

    memcpy(copy->name, code->name, sizeof copy->name);
    vector_each(mapping, &code->maps.mappings)
        vector_push(&copy->maps.mappings, *mapping);
    copy->is_located = code->is_located && pid == code->pid;
    copy->inner_pid = pid == code->pid ? code->inner_pid : pid;
    copy->uid = code->uid;
    copy->born = code->born;
    forget_root(copy);
    copy->root_path = xstrdup(code->root_path);
    if (code->executable >= 0)
        copy->executable = fcntl(code->executable, F_DUPFD_CLOEXEC, 0);
    if (code->root >= 0) {
        copy->root = fcntl(code->root, F_DUPFD_CLOEXEC, 0);
        copy->namespace = fcntl(code->namespace, F_DUPFD_CLOEXEC, 0);
    }
    return copy;
}

void code_map_release(struct code_map *code)
{
    if (--code->references > 0)
        return;
    forget_root(code);
    cleanup_close(&code->executable);
    maps_free(&code->maps);
    free(code);
}

void code_map_add(struct code_map *code, struct mapping mapping)
{
    struct maps old = code->maps;

    code->maps = (struct maps){0};
    vector_each(other, &old.mappings)
        if (other->start < mapping.start) {
            vector_push(&code->maps.mappings, *other);
            vector_last(&code->maps.mappings)->end = MIN(other->end, mapping.start);
        }
    vector_push(&code->maps.mappings, mapping);
    vector_each(other, &old.mappings)
        if (other->end > mapping.end) {
            struct mapping rest = *other;

            rest.start = MAX(other->start, mapping.end);
            rest.offset += rest.start - other->start;
            vector_push(&code->maps.mappings, rest);
        }
    maps_free(&old);
}

static bool is_our_namespace(int namespace)
{
    struct stat ours, theirs;

    return stat("/proc/self/ns/mnt", &ours) != 0 || fstat(namespace, &theirs) != 0 ||
           ours.st_ino == theirs.st_ino;
}

static void find_root(struct code_map *code, pid_t tid)
{
    auto_free char *namespace_link = proc_path(tid, "ns/mnt"), *root_link = proc_path(tid, "root");
    auto_close int namespace = open(namespace_link, O_RDONLY | O_CLOEXEC);
    auto_close int root = open(root_link, O_PATH | O_CLOEXEC);
    auto_buffer struct buffer path = {0};

    if (root < 0 || !file_read_link(root_link, &path))
        return;
    forget_root(code);
    code->root_path = xstrdup(buffer_text(&path));
    if (!is_our_namespace(namespace)) {
        code->root = fcntl(root, F_DUPFD_CLOEXEC, 0);
        code->namespace = fcntl(namespace, F_DUPFD_CLOEXEC, 0);
    }
}

/* Or 0. statx would tell only since Linux 5.8. */
static uint64_t mount_of(const char *path)
{
    auto_close int handle = open(path, O_PATH | O_CLOEXEC);
    auto_buffer struct buffer info = {0};

    return handle < 0 ? 0 : file_number(descriptor_info(getpid(), handle, &info), "mnt_id", 10);
}

/* `go run` and configure scripts delete a program as soon as it exits. */
static void hold_executable(struct code_map *code, pid_t tid)
{
    static const char *const lasting[] = {"/", "/tmp", "."};
    auto_free char *link = proc_path(tid, "exe");
    uint64_t mount = mount_of(link);

    for (size_t i = 0; i < COUNT_OF(lasting) && mount != 0; i++)
        if (mount == mount_of(lasting[i])) {
            int fd = open(link, O_RDONLY | O_CLOEXEC);

            if (fd >= 0) {
                cleanup_close(&code->executable);
                code->executable = fd;
            }
            return;
        }
}

/* The last of the ids on a line of status. */
static long last_number(const char *line)
{
    long number = 0;

    for (char *rest = (char *)line; *rest && *rest != '\n'; rest += strcspn(rest, "0123456789\n"))
        number = strtol(rest, &rest, 10);
    return number;
}

void code_map_locate(struct code_map *code, pid_t tid)
{
    auto_buffer struct buffer status = {0};
    struct proc_stat stat;

    code->is_located = true;
    find_root(code, tid);
    hold_executable(code, tid);
    if (!proc_read(tid, "status", &status) || !proc_read_stat(code->pid, &stat))
        return;
    code->inner_pid = (pid_t)last_number(file_field(buffer_text(&status), "NStgid")) ?: code->pid;
    code->uid = (uid_t)last_number(file_field(buffer_text(&status), "Uid"));
    code->born = clock_read(CLOCK_REALTIME) - clock_read(CLOCK_BOOTTIME) +
                 proc_stat_time(&stat, STAT_START_TIME);
}

int code_map_open(const struct code_map *code, const char *path, enum links links)
{
    auto_close int named =
        code->root < 0 ? untrusted_find(OUR_ROOT, code->root_path, LINKS_REFUSED) : -1;

    return untrusted_open(MAX(code->root, named), path, links);
}
