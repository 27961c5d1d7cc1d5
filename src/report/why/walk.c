#include "report/why/walk.h"

#include "base/untrusted.h"

#include <errno.h>
#include <limits.h>

enum { MAX_LINKS = 40, MAX_DATABASE = 1 << 20 };

/* The walk, and what it has still to look up. */
struct walker {
    const struct viewpoint *view;
    struct walk *walk;
    char *text, *rest;
    size_t links;
    size_t after_link; /* the length of what follows the link that is on record */
};

static bool step_onto(struct walk_step *step, int handle)
{
    cleanup_close(&step->handle);
    step->handle = handle;
    return handle >= 0 && handle_status(handle, &step->status);
}

static bool start_at_root(struct walker *walker)
{
    walker->walk->directory_path.length = 0;
    return step_onto(&walker->walk->directory, fcntl(walker->view->root, F_DUPFD_CLOEXEC, 0));
}

static bool start_at(struct walker *walker, int fd)
{
    const struct viewpoint *view = walker->view;
    struct buffer *path = &walker->walk->directory_path;
    size_t root = strlen(view->root_path);

    view->source->fact(view->source, PHASE_EXIT, FACT_FD_PATH, fact_key(0, fd), path);
    if (root > 0 && strncmp(buffer_text(path), view->root_path, root) == 0 &&
        (path->length == root || path->bytes[root] == '/'))
        buffer_cut(path, 0, root);
    if (path->length == 1)
        path->length = 0;
    return step_onto(&walker->walk->directory, viewpoint_handle(view, fd));
}

static bool is_at_root(const struct walker *walker)
{
    const struct statx *here = &walker->walk->directory.status;
    struct statx root;

    return handle_status(walker->view->root, &root) && root.stx_ino == here->stx_ino &&
           root.stx_dev_major == here->stx_dev_major && root.stx_dev_minor == here->stx_dev_minor;
}

static void descend(struct walk *walk)
{
    struct buffer *path = &walk->directory_path;
    const char *name = buffer_text(&walk->name);

    if (strcmp(name, "..") == 0) {
        const char *slash = strrchr(buffer_text(path), '/');
        path->length = slash ? (size_t)(slash - path->bytes) : 0;
    } else if (strcmp(name, ".") != 0) {
        buffer_add_format(path, "/%s", name);
    }
    close(walk->directory.handle);
    walk->directory = walk->file;
    walk->file.handle = -1;
}

static bool follow_link(struct walker *walker)
{
    struct walk *walk = walker->walk;
    char target[PATH_MAX] = "";

    if (readlinkat(walk->file.handle, "", target, sizeof target - 1) <= 0)
        return false;
    if (walk->link_name.length == 0) {
        buffer_add(&walk->link_name, buffer_text(&walk->name));
        buffer_add(&walk->link_target, target);
        walk->link_is_last = walk->is_last;
        walker->after_link = strlen(walker->rest);
    }

    char *text = xasprintf("%s%s", target, walker->rest);
    free(walker->text);
    walker->text = walker->rest = text;
    return target[0] != '/' || start_at_root(walker);
}

static void take_name(struct walker *walker)
{
    struct walk *walk = walker->walk;
    char *name = walker->rest + strspn(walker->rest, "/");

    walker->rest = name + strcspn(name, "/");
    walk->name.length = 0;
    buffer_add_bytes(&walk->name, name, (size_t)(walker->rest - name));
    if (walk->name.length == 0 ||
        (strcmp(buffer_text(&walk->name), "..") == 0 && is_at_root(walker))) {
        walk->name.length = 0;
        buffer_add(&walk->name, ".");
    }
    walk->is_last = walker->rest[strspn(walker->rest, "/")] == '\0';
    if (strlen(walker->rest) < walker->after_link)
        walk->link_name.length = walk->link_target.length = 0;
}

static enum walk_end walk_on(struct walker *walker, bool follows_last)
{
    struct walk *walk = walker->walk;

    while (S_ISDIR(walk->directory.status.stx_mode) &&
           viewpoint_can_enter(walker->view, &walk->directory.status)) {
        take_name(walker);
        if (!viewpoint_may(walker->view, &walk->directory.status, X_OK))
            return WALK_DENIED;
        if (!step_onto(&walk->file, openat(walk->directory.handle, buffer_text(&walk->name),
                                           O_PATH | O_NOFOLLOW | O_CLOEXEC)))
            return errno == ENOENT         ? WALK_MISSING
                   : errno == ENAMETOOLONG ? WALK_TOO_LONG
                                           : WALK_UNKNOWN;
        if (!viewpoint_can_enter(walker->view, &walk->file.status))
            break;

        bool has_slash = *walker->rest != '\0';
        if (S_ISLNK(walk->file.status.stx_mode) && (has_slash || follows_last)) {
            if (++walker->links > MAX_LINKS)
                return WALK_LOOP;
            if (!follow_link(walker))
                break;
        } else if (has_slash && !S_ISDIR(walk->file.status.stx_mode)) {
            return WALK_NOT_DIRECTORY;
        } else if (walk->is_last) {
            return WALK_FOUND;
        } else {
            descend(walk);
        }
    }
    return WALK_UNKNOWN;
}

struct walk walk_path(const struct viewpoint *view, struct path_argument path, bool follows_last)
{
    struct walk walk = {.directory.handle = -1, .file.handle = -1};
    struct walker walker = {view, &walk, xstrdup(path.text)};

    walker.rest = walker.text;
    if (path.text[0] == '/' ? start_at_root(&walker) : start_at(&walker, path.directory))
        walk.end = walk_on(&walker, follows_last);
    free(walker.text);
    return walk;
}

void walk_free(struct walk *walk)
{
    cleanup_close(&walk->directory.handle);
    cleanup_close(&walk->file.handle);
    buffer_free(&walk->directory_path);
    buffer_free(&walk->name);
    buffer_free(&walk->link_name);
    buffer_free(&walk->link_target);
}

int walk_step_open(const struct walk_step *step)
{
    if (step->handle >= 0 && S_ISDIR(step->status.stx_mode))
        return openat(step->handle, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return untrusted_reopen(step->handle, O_RDONLY);
}

/* NAME:PASSWORD:ID:... */
static bool add_listed_name(struct buffer *out, int database, uint32_t id)
{
    auto_free char *text = xcalloc(MAX_DATABASE + 1, 1);

    if (read(database, text, MAX_DATABASE) < 0)
        return false;
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
        const char *name = strsep(&line, ":");
        if (strsep(&line, ":") && line && *line != ':' && strtoul(line, NULL, 10) == id) {
            buffer_add_format(out, "%.32s", name);
            return true;
        }
    }
    return false;
}

/* A root that has no such file was entered by a program that took its ids from ours. */
void add_account_name(struct buffer *out, const struct viewpoint *view, const char *database,
                      uint32_t id)
{
    auto_walk struct walk walk =
        walk_path(view, (struct path_argument){(char *)database, AT_FDCWD}, true);
    auto_close int file =
        walk.end == WALK_FOUND ? walk_step_open(&walk.file) : open(database, O_RDONLY | O_CLOEXEC);

    if (!add_listed_name(out, file, id))
        buffer_add_unsigned(out, id);
}
