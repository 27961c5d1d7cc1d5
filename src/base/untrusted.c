#include "base/untrusted.h"

#include "base/vector.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>

enum { MAX_LINKS = 40, MAX_DEPTH = 256 };

enum { HANDLE_FLAGS = O_PATH | O_NOFOLLOW | O_CLOEXEC };

/* A path is resolved a name at a time. openat2 would do it too, but old kernels and sandboxes lack
 * it, and it fails if anyone on the machine renames a file while it passes a "..". */
struct lookup {
    int root;
    VECTOR(int) steps; /* handles, from the root down */
    char *text, *rest;
    unsigned links;
};

static int fail(int error)
{
    errno = error;
    return -1;
}

static int here(const struct lookup *lookup)
{
    return lookup->steps.count > 0 ? *vector_last(&lookup->steps) : lookup->root;
}

static void go_up(struct lookup *lookup, size_t levels)
{
    for (; levels > 0 && lookup->steps.count > 0; levels--)
        close(lookup->steps.items[--lookup->steps.count]);
}

/* By its text, so that one of /proc leads no further than any other. */
static int follow_link(struct lookup *lookup, const char *name)
{
    char target[PATH_MAX] = "";

    if (++lookup->links > MAX_LINKS)
        return fail(ELOOP);
    if (readlinkat(here(lookup), name, target, sizeof target - 1) < 0)
        return fail(ENOTDIR);
    if (*target == '/')
        go_up(lookup, SIZE_MAX);

    char *text = xasprintf("%s/%s", target, lookup->rest);
    free(lookup->text);
    lookup->text = lookup->rest = text;
    return 0;
}

static bool is_link(int handle)
{
    struct stat status;

    return fstat(handle, &status) == 0 && S_ISLNK(status.st_mode);
}

/* O_DIRECTORY refuses a link, and has an automounter mount what is there. */
static int take_step(struct lookup *lookup, const char *name, enum links links)
{
    bool is_last = *lookup->rest == '\0';
    int handle = openat(here(lookup), name, HANDLE_FLAGS | (is_last ? 0 : O_DIRECTORY));

    if (handle < 0)
        return errno == ENOTDIR && links != LINKS_REFUSED ? follow_link(lookup, name) : -1;
    if (is_last && links == LINKS_FOLLOWED && is_link(handle)) {
        close(handle);
        return follow_link(lookup, name);
    }
    vector_push(&lookup->steps, handle);
    return lookup->steps.count > MAX_DEPTH ? fail(ENAMETOOLONG) : 0;
}

static int resolve(struct lookup *lookup, enum links links)
{
    for (const char *name; (name = strtok_r(lookup->rest, "/", &lookup->rest));) {
        lookup->rest += strspn(lookup->rest, "/");
        if (strcmp(name, "..") == 0)
            go_up(lookup, 1);
        else if (strcmp(name, ".") != 0 && take_step(lookup, name, links) != 0)
            return -1;
    }
    return fcntl(here(lookup), F_DUPFD_CLOEXEC, 0);
}

int untrusted_find(int root, const char *path, enum links links)
{
    auto_close int ours = root == OUR_ROOT ? open("/", HANDLE_FLAGS) : -1;
    struct lookup lookup = {.root = root == OUR_ROOT ? ours : root, .text = xstrdup(path)};

    lookup.rest = lookup.text;

    int handle = resolve(&lookup, links);
    go_up(&lookup, SIZE_MAX);
    vector_free(&lookup.steps);
    free(lookup.text);
    return handle;
}

/* Their files pass for regular ones, but reading /proc/kmsg blocks, and takes the kernel's log. */
static bool is_of_the_kernel(int handle)
{
    static const uint32_t kinds[] = {PROC_SUPER_MAGIC,    SYSFS_MAGIC,      DEBUGFS_MAGIC,
                                     TRACEFS_MAGIC,       SECURITYFS_MAGIC, CGROUP_SUPER_MAGIC,
                                     CGROUP2_SUPER_MAGIC, EFIVARFS_MAGIC,   BPF_FS_MAGIC,
                                     SELINUX_MAGIC,       XENFS_SUPER_MAGIC};
    struct statfs system = {0};

    fstatfs(handle, &system);
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if ((uint32_t)system.f_type == kinds[i])
            return true;
    return false;
}

/* Without O_NONBLOCK, the holder of a lease on the file could keep us waiting. */
int untrusted_reopen(int handle, int flags)
{
    struct stat status;

    if (handle < 0 || fstat(handle, &status) != 0)
        return -1;
    if (!S_ISREG(status.st_mode) || is_of_the_kernel(handle))
        return fail(EINVAL);

    auto_free char *link = xasprintf("/proc/self/fd/%d", handle);
    return open(link, flags | O_NONBLOCK | O_CLOEXEC);
}

int untrusted_open(int root, const char *path, enum links links)
{
    auto_close int handle = untrusted_find(root, path, links);

    return untrusted_reopen(handle, O_RDONLY);
}

int untrusted_hold_directory(const char *path)
{
    auto_free char *copy = xasprintf("%s_", path); /* so that "logs/" is not taken for a name */

    return open(dirname(copy), O_PATH | O_DIRECTORY | O_CLOEXEC);
}

/* One with a second name could be any file of ours. */
static int reopen_our_own(int directory, const char *name)
{
    auto_close int handle = openat(directory, name, HANDLE_FLAGS);
    struct stat status;

    if (handle < 0 || fstat(handle, &status) != 0 || status.st_uid != geteuid() ||
        status.st_nlink != 1)
        return -1;
    return untrusted_reopen(handle, O_WRONLY | O_APPEND);
}

int untrusted_create(int directory, const char *name, bool appends)
{
    int flags = O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC | (appends ? O_APPEND : 0);
    int fd = openat(directory, name, flags, DEFFILEMODE);

    if (fd >= 0 || errno != EEXIST || (appends && (fd = reopen_our_own(directory, name)) >= 0))
        return fd;
    return unlinkat(directory, name, 0) == 0 ? openat(directory, name, flags, DEFFILEMODE) : -1;
}
