#include "report/why/path_cause.h"

#include "base/spelling.h"
#include "report/wording.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <sys/statfs.h>
#include <sys/xattr.h>

enum { MAX_NEIGHBOURS = 2000, SHORTEST_TYPO = 4 };

static bool PRINTF_LIKE(2) say(struct buffer *cause, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    buffer_add_vformat(cause, format, args);
    va_end(args);
    return true;
}

static const char *directory_path(struct walk *walk)
{
    return walk->directory_path.length > 0 ? buffer_text(&walk->directory_path) : "/";
}

/* By its last name, if that is to be seen in a relative path. */
static const char *directory_name(struct walk *walk, const struct attempt *attempt)
{
    const char *path = directory_path(walk), *name = basename(path);

    return *name && walk->link_name.length == 0 && attempt->path.text[0] != '/' &&
                   strstr(attempt->path.text, name)
               ? name
               : path;
}

static const char *kind_of(const struct statx *file)
{
    switch (file->stx_mode & S_IFMT) {
    case S_IFDIR:
        return "a directory";
    case S_IFREG:
        return "a regular file";
    case S_IFLNK:
        return "a symbolic link";
    case S_IFSOCK:
        return "a socket";
    case S_IFIFO:
        return "a named pipe";
    default:
        return "a device";
    }
}

static bool has_access_list(const struct walk_step *step)
{
    auto_free char *link = xasprintf("/proc/self/fd/%d", step->handle);

    return getxattr(link, "system.posix_acl_access", NULL, 0) > 0;
}

static bool say_forbidden(struct buffer *cause, const struct viewpoint *view, const char *name,
                          const struct walk_step *step, const char *deed)
{
    say(cause, "%s is %04o ", name, step->status.stx_mode & ALLPERMS);
    add_account_name(cause, view, "/etc/passwd", step->status.stx_uid);
    say(cause, ":");
    add_account_name(cause, view, "/etc/group", step->status.stx_gid);
    say(cause, "%s; user ", has_access_list(step) ? " with an ACL" : "");
    add_account_name(cause, view, "/etc/passwd", view->identity.uid);
    return say(cause, " may not %s", deed);
}

static void suggest_neighbour(struct buffer *cause, struct walk *walk)
{
    struct spelling spelling = {.typed = buffer_text(&walk->name)};
    DIR *entries = fdopendir(walk_step_open(&walk->directory));
    struct arena names = {0};
    const struct dirent *entry;

    if (!entries)
        return;
    for (size_t seen = 0; seen < MAX_NEIGHBOURS && (entry = readdir(entries)); seen++)
        if (strspn(entry->d_name, ".") < strlen(entry->d_name))
            spelling_consider(&spelling, arena_copy(&names, entry->d_name, strlen(entry->d_name)));
    if (spelling.nearest && spelling.distance <= 1)
        say(cause, ", which has %s", spelling.nearest);
    arena_free(&names);
    closedir(entries);
}

static enum finding explain_missing(struct buffer *cause, const struct attempt *attempt,
                                    struct walk *walk)
{
    if (walk->link_name.length > 0) {
        if (!walk->link_is_last)
            say(cause, "%s is a ", buffer_text(&walk->link_name));
        say(cause, "dangling link to %s", buffer_text(&walk->link_target));
        return FINDING_FAULT;
    }
    if (walk->directory.status.stx_nlink == 0) {
        say(cause, "the directory that it starts from is gone: %s", directory_path(walk));
        return FINDING_FAULT;
    }
    if (walk->is_last && (attempt->intent & INTENT_CREATES))
        return FINDING_NONE;
    if (walk->is_last)
        say(cause, "no such file in %s", directory_path(walk));
    else
        say(cause, "no directory %s in %s", buffer_text(&walk->name), directory_path(walk));
    if (attempt->wants_suggestion && walk->name.length >= SHORTEST_TYPO)
        suggest_neighbour(cause, walk);
    if (attempt->missing_directory && !walk->is_last)
        say(attempt->missing_directory, "%s%s/%s", attempt->view->root_path,
            buffer_text(&walk->directory_path), buffer_text(&walk->name));
    if (*attempt->view->root_path)
        say(cause, " (its root is %s)", attempt->view->root_path);
    return FINDING_ABSENT;
}

static const char *file_name(struct walk *walk, struct buffer *room)
{
    if (walk->link_name.length == 0)
        return "it";
    say(room, "its target %s/%s", buffer_text(&walk->directory_path), buffer_text(&walk->name));
    return buffer_text(room);
}

static bool explain_refused_program(struct buffer *cause, const struct attempt *attempt,
                                    const struct walk_step *file, const char *name)
{
    struct mount mount;

    if (!S_ISREG(file->status.stx_mode))
        return say(cause, "%s is %s", name, kind_of(&file->status));
    if (viewpoint_mount(attempt->view, &file->status, &mount) && mount.forbids_exec)
        return say(cause, "%s is mounted noexec", mount.point);
    if (!viewpoint_may(attempt->view, &file->status, X_OK))
        return say_forbidden(cause, attempt->view, name, file, "run it");
    return explain_program(cause, attempt, file);
}

static bool explain_refusal(struct buffer *cause, const struct attempt *attempt, struct walk *walk)
{
    const struct viewpoint *view = attempt->view;
    const struct walk_step *file = &walk->file;
    bool exists = walk->end == WALK_FOUND;
    auto_buffer struct buffer room = {0};

    if ((attempt->intent & (exists ? INTENT_REMOVES : INTENT_CREATES)) &&
        !viewpoint_may(view, &walk->directory.status, W_OK))
        return say_forbidden(cause, view, directory_name(walk, attempt), &walk->directory,
                             exists ? "remove files from it" : "create files in it");
    if (!exists)
        return false;

    const char *name = file_name(walk, &room);
    if (attempt->intent & INTENT_EXECUTES)
        return explain_refused_program(cause, attempt, file, name);
    if (!viewpoint_may(view, &file->status, (int)attempt->intent & R_OK))
        return say_forbidden(cause, view, name, file, "read it");
    if (!viewpoint_may(view, &file->status, (int)attempt->intent & W_OK))
        return say_forbidden(cause, view, name, file, "write to it");
    return !viewpoint_may(view, &file->status, (int)attempt->intent & X_OK) &&
           say_forbidden(cause, view, name, file,
                         S_ISDIR(file->status.stx_mode) ? "enter it" : "run it");
}

static bool explain_prohibition(struct buffer *cause, const struct attempt *attempt,
                                struct walk *walk)
{
    const struct statx *file = &walk->file.status, *directory = &walk->directory.status;
    bool exists = walk->end == WALK_FOUND;

    if (exists && (file->stx_attributes & (STATX_ATTR_IMMUTABLE | STATX_ATTR_APPEND)))
        return say(cause, "it is marked %s (see lsattr)",
                   file->stx_attributes & STATX_ATTR_IMMUTABLE ? "immutable" : "append-only");
    if (directory->stx_attributes & STATX_ATTR_IMMUTABLE)
        return say(cause, "%s is marked immutable (see lsattr)", directory_name(walk, attempt));
    if (!exists || file->stx_uid == attempt->view->identity.uid)
        return false;
    if ((attempt->intent & INTENT_REMOVES) && (directory->stx_mode & S_ISVTX))
        return say_forbidden(cause, attempt->view, directory_name(walk, attempt), &walk->directory,
                             "remove the files of others from it");
    return (attempt->intent & INTENT_OWNS) &&
           say_forbidden(cause, attempt->view, "it", &walk->file, "change what is another's");
}

bool explain_file_system(struct buffer *cause, const struct viewpoint *view,
                         const struct walk_step *file, int error)
{
    struct mount mount = {.point = "its place"};
    struct statfs space;

    viewpoint_mount(view, &file->status, &mount);
    if (error == EROFS)
        return say(cause, "the file system at %s is mounted read-only", mount.point);
    if (error == EDQUOT)
        return say(cause, "the quota on the file system at %s is used up", mount.point);
    if (error != ENOSPC || S_ISCHR(file->status.stx_mode) ||
        !viewpoint_can_enter(view, &file->status) || fstatfs(file->handle, &space) != 0)
        return false;
    if (space.f_files > 0 && space.f_ffree == 0)
        return say(cause, "the file system at %s has used all its %ju inodes", mount.point,
                   (uintmax_t)space.f_files);
    return say(cause, "the file system at %s has %s free of %s", mount.point,
               phrase_bytes(space.f_bavail * (uint64_t)space.f_frsize).text,
               phrase_bytes(space.f_blocks * (uint64_t)space.f_frsize).text);
}

static bool explain_found(struct buffer *cause, const struct attempt *attempt, struct walk *walk)
{
    const struct statx *file = &walk->file.status;
    nanoseconds age = clock_read(CLOCK_REALTIME) - file->stx_mtime.tv_nsec -
                      MIN(MAX(file->stx_mtime.tv_sec, 0), INT64_MAX / SECOND - 1) * SECOND;

    switch (attempt->error) {
    case ENOENT:
    case ENOEXEC:
        return (attempt->intent & INTENT_EXECUTES) && explain_program(cause, attempt, &walk->file);
    case EEXIST:
    case EADDRINUSE:
        return (attempt->intent & INTENT_CREATES) &&
               say(cause, "%s is there already, last changed %s ago", kind_of(file),
                   phrase_duration(MAX(age, 0)).text);
    case ECONNREFUSED:
        return S_ISSOCK(file->stx_mode)
                   ? say(cause, "the socket is there, but nothing listens on it")
                   : say(cause, "it is %s, not a socket", kind_of(file));
    case ENOTDIR:
        return !S_ISDIR(file->stx_mode) && say(cause, "it is %s, not a directory", kind_of(file));
    case EISDIR:
        return S_ISDIR(file->stx_mode) && say(cause, "it is a directory");
    case ELOOP:
        return S_ISLNK(file->stx_mode) && say(cause, "it is a symbolic link, which was ruled out");
    case ETXTBSY:
        return say(cause, attempt->intent & INTENT_EXECUTES ? "a process has it open for writing"
                                                            : "a process is running it");
    default:
        return false;
    }
}

/* The walk reached the last name, whether or not that was there. */
static bool explain_arrival(struct buffer *cause, const struct attempt *attempt, struct walk *walk)
{
    bool exists = walk->end == WALK_FOUND;

    switch (attempt->error) {
    case EACCES:
        return explain_refusal(cause, attempt, walk);
    case EPERM:
        return explain_prohibition(cause, attempt, walk);
    case EROFS:
    case EDQUOT:
    case ENOSPC:
        return (attempt->intent &
                (INTENT_WRITES | INTENT_CREATES | INTENT_REMOVES | INTENT_OWNS)) &&
               explain_file_system(cause, attempt->view, exists ? &walk->file : &walk->directory,
                                   attempt->error);
    default:
        return exists && explain_found(cause, attempt, walk);
    }
}

static bool explain_obstacle(struct buffer *cause, const struct attempt *attempt, struct walk *walk)
{
    switch (walk->end) {
    case WALK_DENIED:
        return attempt->error == EACCES &&
               say_forbidden(cause, attempt->view, directory_name(walk, attempt), &walk->directory,
                             "enter it");
    case WALK_NOT_DIRECTORY:
        return attempt->error == ENOTDIR &&
               say(cause, "%s is %s, not a directory", buffer_text(&walk->name),
                   kind_of(&walk->file.status));
    case WALK_LOOP:
        return attempt->error == ELOOP &&
               say(cause, "%s is a link to %s, which leads round in a loop",
                   buffer_text(&walk->link_name), buffer_text(&walk->link_target));
    case WALK_TOO_LONG:
        return say(cause, "one of its names has %zu bytes, and the most is %d", walk->name.length,
                   NAME_MAX);
    case WALK_UNKNOWN:
        return false;
    default:
        return walk->is_last && explain_arrival(cause, attempt, walk);
    }
}

enum finding explain_path(struct buffer *cause, const struct attempt *attempt)
{
    if (attempt->path.text[0] == '\0')
        return attempt->error == ENOENT && say(cause, "the path is empty") ? FINDING_ABSENT
                                                                           : FINDING_NONE;

    auto_walk struct walk walk =
        walk_path(attempt->view, attempt->path, !(attempt->intent & INTENT_KEEPS_LINK));
    if (walk.end == WALK_MISSING && attempt->error == ENOENT)
        return explain_missing(cause, attempt, &walk);
    return explain_obstacle(cause, attempt, &walk) ? FINDING_FAULT : FINDING_NONE;
}
