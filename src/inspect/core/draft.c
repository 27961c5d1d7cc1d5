#include "inspect/core/draft.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <sys/stat.h>

enum { PRIVATE_MODE = 0600 };

static struct error *failure(const struct draft *draft)
{
    return error_from_errno("cannot write %s", draft->path);
}

static int make_temporary(struct draft *draft)
{
    auto_free char *copy = xstrdup(draft->path);
    char *name = xasprintf("%s/.trace-XXXXXX", dirname(copy));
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

    if (lstat(draft->path, &status) != 0)
        return errno == ENOENT && *draft->path ? NULL : failure(draft);
    if (S_ISREG(status.st_mode))
        return NULL;
    return error_new("cannot write %s: it is %s; name a regular file", draft->path,
                     S_ISDIR(status.st_mode)   ? "a directory"
                     : S_ISLNK(status.st_mode) ? "a symbolic link"
                                               : "a device, pipe or socket");
}

struct error *draft_open(struct draft *draft, const char *path)
{
    auto_free char *copy = xstrdup(path);

    *draft = (struct draft){xstrdup(path), -1};

    struct error *error = check_place(draft);
    if (error)
        return error;
    draft->fd = open(dirname(copy), O_TMPFILE | O_WRONLY | O_CLOEXEC, PRIVATE_MODE);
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

    return linkat(AT_FDCWD, self, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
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
    if (closed != 0 || rename(draft->temporary, draft->path) != 0)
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
    free(draft->temporary);
    free(draft->path);
    *draft = (struct draft){0};
}
