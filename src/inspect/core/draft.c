#include "inspect/core/draft.h"

#include "base/untrusted.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

enum { PRIVATE_MODE = 0600 };

static struct error *failure(const struct draft *draft)
{
    return error_from_errno("cannot write %s", draft->path);
}

static int make_temporary(struct draft *draft)
{
    char *name = xasprintf("/proc/self/fd/%d/.trace-XXXXXX", draft->directory);
    int fd = mkostemp(name, O_CLOEXEC);

    if (fd >= 0)
        draft->temporary = name;
    else
        free(name);
    return fd;
}

/* A rename would put the file in place of a device or a link, such as /dev/stdout. */
static struct error *check_place(const struct draft *draft)
{
    struct stat status;

    if (fstatat(draft->directory, basename(draft->path), &status,
                AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH) != 0)
        return errno == ENOENT ? NULL : failure(draft);
    if (S_ISREG(status.st_mode))
        return NULL;
    return error_new("cannot write %s: it is %s; name a regular file", draft->path,
                     S_ISDIR(status.st_mode)   ? "a directory"
                     : S_ISLNK(status.st_mode) ? "a symbolic link"
                                               : "a device, pipe or socket");
}

struct error *draft_open(struct draft *draft, const char *path)
{
    auto_close int directory = untrusted_hold_directory(path);

    *draft = (struct draft){0};
    return directory < 0 ? error_from_errno("cannot write %s", path)
                         : draft_open_in(draft, directory, path);
}

struct error *draft_open_in(struct draft *draft, int directory, const char *path)
{
    *draft = (struct draft){xstrdup(path), fcntl(directory, F_DUPFD_CLOEXEC, 0), -1};

    struct error *error = check_place(draft);
    if (error)
        return error;
    draft->fd = openat(directory, ".", O_TMPFILE | O_WRONLY | O_CLOEXEC, PRIVATE_MODE);
    if (draft->fd < 0 && (errno == EOPNOTSUPP || errno == EISDIR))
        draft->fd = make_temporary(draft);
    if (draft->fd < 0)
        return failure(draft);
    fchmod(draft->fd, PRIVATE_MODE); /* whatever the umask */
    return NULL;
}

static bool link_as(const struct draft *draft, const char *path)
{
    auto_free char *self = xasprintf("/proc/self/fd/%d", draft->fd);

    return linkat(AT_FDCWD, self, draft->directory, basename(path), AT_SYMLINK_FOLLOW) == 0;
}

/* A link cannot replace a file, so it takes a name that has just been found free. */
static bool link_as_temporary(struct draft *draft)
{
    auto_close int placeholder = make_temporary(draft);

    return placeholder >= 0 && unlink(draft->temporary) == 0 && link_as(draft, draft->temporary);
}

struct error *draft_publish(struct draft *draft)
{
    if (!draft->temporary && link_as(draft, draft->path))
        return NULL;
    if (!draft->temporary && (errno != EEXIST || !link_as_temporary(draft)))
        return failure(draft);

    /* NFS may not report a full disk until now. */
    int closed = close(draft->fd);
    draft->fd = -1;
    if (closed != 0 ||
        renameat(AT_FDCWD, draft->temporary, draft->directory, basename(draft->path)) != 0)
        return failure(draft);
    free(draft->temporary);
    draft->temporary = NULL;
    return NULL;
}

void draft_discard(struct draft *draft)
{
    if (!draft->path)
        return;
    if (draft->temporary)
        unlink(draft->temporary);
    cleanup_close(&draft->fd);
    cleanup_close(&draft->directory);
    free(draft->temporary);
    free(draft->path);
    *draft = (struct draft){0};
}
