/* A task's status lists its ids by level, from that of /proc's namespace down to its own. */
#include "proc/pids.h"

#include "proc/files.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/nsfs.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>

/* Linux 6.9 and 6.11. */
#define OPEN_THREAD O_EXCL
#define GET_ID_FROM_NAMESPACE _IOR(NSIO, 0x6, int)

enum { MAX_LEVELS = 33, NOT_LISTED = -1 };

struct ids {
    pid_t at[MAX_LEVELS];
    int count;
};

static struct ids read_ids(const char *directory, enum id_kind kind)
{
    static const char *const keys[] = {
        [ID_OF_TASK] = "NSpid", [ID_OF_GROUP] = "NSpgid", [ID_OF_SESSION] = "NSsid"};
    auto_free char *path = xasprintf("%s/status", directory);
    auto_buffer struct buffer status = {0};
    struct ids ids = {0};

    if (!file_read(path, &status))
        return ids;

    const char *text = file_field(buffer_text(&status), keys[kind]);
    for (char *end; ids.count < MAX_LEVELS && *text && *text != '\n'; text = end)
        ids.at[ids.count++] = (pid_t)strtol(text, &end, 10);

    /* A kernel without pid namespaces has no such lines. */
    if (ids.count == 0 && kind == ID_OF_TASK)
        ids.at[ids.count++] = (pid_t)file_number(buffer_text(&status), "Pid", 10);
    return ids;
}

static int level_of(const char *directory)
{
    return read_ids(directory, ID_OF_TASK).count - 1;
}

static int our_level(void)
{
    static int levels;

    if (levels == 0)
        levels = level_of("/proc/self") + 1;
    return levels - 1;
}

static int open_namespace(const char *directory)
{
    auto_free char *path = xasprintf("%s/ns/pid", directory);

    return open(path, O_RDONLY | O_CLOEXEC);
}

/* The inode of a task's namespace, or of an ancestor of that. */
static ino_t namespace_of(const char *directory, int levels_up)
{
    auto_close int fd = open_namespace(directory);
    struct stat status;

    for (; fd >= 0 && levels_up > 0; levels_up--) {
        auto_close int child = fd;
        fd = ioctl(child, NS_GET_PARENT);
    }
    return fd >= 0 && fstat(fd, &status) == 0 ? status.st_ino : 0;
}

struct search {
    enum id_kind kind;
    pid_t id;
    int level;       /* at which it is that id */
    ino_t namespace; /* at that level */
};

static bool find_in_process(const struct search *search, pid_t listed, struct ids *ids)
{
    auto_free char *threads_path = xasprintf("/proc/%d/task", listed);
    pid_list threads = file_numbered_entries(threads_path);
    bool found = false;

    for (size_t i = 0; i < threads.count && !found; i++) {
        auto_free char *directory = xasprintf("%s/%d", threads_path, threads.items[i]);
        *ids = read_ids(directory, search->kind);
        if (ids->count <= search->level)
            break;
        found = ids->at[search->level] == search->id &&
                namespace_of(directory, ids->count - 1 - search->level) == search->namespace;
    }
    vector_free(&threads);
    return found;
}

/* The slow way: every level's id for one that the task at this directory uses. */
static struct ids search_all_tasks(const char *directory, enum id_kind kind, pid_t id)
{
    struct search search = {kind, id, level_of(directory), namespace_of(directory, 0)};
    struct ids ids = {0};

    if (search.level == NOT_LISTED || search.namespace == 0)
        return ids;

    pid_list processes = file_numbered_entries("/proc");
    bool found = false;
    for (size_t i = 0; i < processes.count && !found; i++)
        found = find_in_process(&search, processes.items[i], &ids);
    vector_free(&processes);
    return found ? ids : (struct ids){0};
}

pid_t pid_to_listed(pid_t tid)
{
    if (our_level() <= 0)
        return our_level() == NOT_LISTED ? 0 : tid;

    auto_close int handle = (int)syscall(SYS_pidfd_open, tid, OPEN_THREAD);
    if (handle < 0 && errno == EINVAL)
        handle = (int)syscall(SYS_pidfd_open, tid, 0); /* which serves a leader */
    if (handle < 0)
        return errno == ESRCH ? 0 : search_all_tasks("/proc/self", ID_OF_TASK, tid).at[0];

    auto_free char *path = xasprintf("/proc/self/fdinfo/%d", handle);
    auto_buffer struct buffer info = {0};
    return file_read(path, &info) ? MAX((pid_t)file_number(buffer_text(&info), "Pid", 10), 0) : 0;
}

pid_t pid_from_listed(pid_t listed)
{
    if (our_level() <= 0)
        return listed;

    auto_free char *directory = xasprintf("/proc/%d", listed);
    pid_t tid = read_ids(directory, ID_OF_TASK).at[our_level()];

    /* A task of a namespace beside ours has an id at that level too. */
    return tid != 0 && pid_to_listed(tid) == listed ? tid : 0;
}

bool pid_namespace_is_ours(pid_t tid)
{
    auto_free char *directory = xasprintf("/proc/%d", pid_to_listed(tid));

    return level_of(directory) == our_level();
}

pid_t pid_innermost(pid_t tid)
{
    auto_free char *directory = xasprintf("/proc/%d", pid_to_listed(tid));
    struct ids ids = read_ids(directory, ID_OF_TASK);

    return ids.count > 0 ? ids.at[ids.count - 1] : 0;
}

pid_t pid_from_thread(pid_t tid, enum id_kind kind, pid_t id)
{
    auto_free char *directory = xasprintf("/proc/%d", pid_to_listed(tid));
    auto_close int namespace = open_namespace(directory);

    if (namespace < 0)
        return 0;

    /* A group or a session may have outlived the task whose id it has. */
    pid_t ours = ioctl(namespace, GET_ID_FROM_NAMESPACE, id);
    if (ours > 0 || (errno == ESRCH && kind == ID_OF_TASK))
        return MAX(ours, 0);
    return search_all_tasks(directory, kind, id).at[our_level()];
}
