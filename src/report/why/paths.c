/* Calls that take paths. */
#include "report/routine.h"
#include "report/why/gravity.h"
#include "report/why/inquiry.h"

#include <errno.h>
#include <fcntl.h>

/* What cannot be told from the name alone. */
enum {
    BY_OPEN_FLAGS = 1 << 12,
    BY_ACCESS_MODE = 1 << 13,
    BY_AT_FLAGS = 1 << 14,
    SECOND_IS_MADE = 1 << 15,
    ON_ENTRY = INTENT_KEEPS_LINK, /* of its directory, whatever that leads to */
};

const struct named_calls path_intents[] = {
    {"open openat openat2 creat", BY_OPEN_FLAGS},
    {"execve execveat", INTENT_EXECUTES | INTENT_RUNS},
    {"chdir chroot", INTENT_RUNS},
    {"truncate truncate64", INTENT_WRITES},
    {"access faccessat faccessat2", INTENT_PROBES | BY_ACCESS_MODE},
    {"stat stat64 oldstat statfs statfs64 getxattr listxattr", INTENT_PROBES},
    {"newfstatat fstatat64 statx", INTENT_PROBES | BY_AT_FLAGS},
    {"lstat lstat64 oldlstat readlink readlinkat lgetxattr llistxattr", INTENT_PROBES | ON_ENTRY},
    {"mkdir mkdirat mknod mknodat symlink symlinkat", INTENT_CREATES | ON_ENTRY},
    {"unlink unlinkat rmdir", INTENT_REMOVES | ON_ENTRY},
    {"rename renameat renameat2", INTENT_REMOVES | ON_ENTRY | SECOND_IS_MADE},
    {"link linkat", ON_ENTRY | SECOND_IS_MADE},
    {"chmod fchmodat chown chown32 utime utimes futimesat", INTENT_OWNS},
    {"fchmodat2 fchownat utimensat utimensat_time64", INTENT_OWNS | BY_AT_FLAGS},
    {"lchown lchown32", INTENT_OWNS | ON_ENTRY},
    {"inotify_add_watch", INTENT_READS},
    {0},
};

static unsigned intent_of_flags(int flags)
{
    int access = flags & O_ACCMODE;
    bool is_exclusive = (flags & O_CREAT) && (flags & O_EXCL);
    unsigned link = (flags & O_NOFOLLOW) || is_exclusive ? INTENT_KEEPS_LINK : 0;

    if (flags & O_PATH)
        return INTENT_PROBES | link;
    return link | (access != O_WRONLY ? INTENT_READS : 0) |
           (access != O_RDONLY || (flags & O_TRUNC) ? INTENT_WRITES : 0) |
           (flags & O_CREAT ? INTENT_CREATES : 0);
}

static uint64_t argument(const struct model_call *call, const char *name)
{
    const struct value *value = value_child(call->decoded->arguments, name);

    return value ? value->number : 0;
}

static unsigned intent_of(const struct model_call *call, unsigned listed, size_t index)
{
    if (index > 0)
        return listed & SECOND_IS_MADE ? INTENT_CREATES | ON_ENTRY : 0;
    if (listed & BY_OPEN_FLAGS)
        return intent_of_flags(MAX(call_open_flags(call), 0));
    if (listed & BY_ACCESS_MODE)
        listed |= argument(call, "mode") & INTENT_ACCESS;
    if ((listed & BY_AT_FLAGS) && (argument(call, "flags") & AT_SYMLINK_NOFOLLOW))
        listed |= INTENT_KEEPS_LINK;
    return listed & (BY_OPEN_FLAGS - 1);
}

/* The plain name of the call, without what its variants add. */
static const char *verb_of(const char *call)
{
    static const char *const verbs[] = {"open",   "exec",  "statfs", "stat",     "access",
                                        "mkdir",  "mknod", "unlink", "readlink", "symlink",
                                        "rename", "link",  "chmod",  "chown",    "utime"};

    for (size_t i = 0; i < COUNT_OF(verbs); i++)
        if (strstr(call, verbs[i]))
            return verbs[i];
    return strcmp(call, "creat") == 0 ? "open" : call;
}

static char *last_name(const char *path)
{
    size_t end = strlen(path);

    while (end > 1 && path[end - 1] == '/')
        end--;

    const char *slash = memrchr(path, '/', end), *name = slash ? slash + 1 : path;
    return xasprintf("%.*s", (int)(path + end - name), name);
}

static void resolve_name(struct inquiry *inquiry, const struct model_call *call,
                         struct path_argument path, unsigned intent)
{
    auto_free char *name = last_name(path.text);

    if (*name == '\0' || !failures_have_name(&inquiry->failures, name))
        return;

    auto_free char *place = path_absolute(call->thread, path);
    struct deed deed = deed_of(call, name, place);
    deed.intent = intent;
    failures_resolve(&inquiry->failures, &deed);
}

/* A search may try suffixes as well as directories: page.1, then page.1.gz. */
static void resolve(struct inquiry *inquiry, const struct model_call *call,
                    struct path_argument path, unsigned intent)
{
    const char *dot = strrchr(basename(path.text), '.');

    resolve_name(inquiry, call, path, intent);
    if (dot && (intent & (INTENT_READS | INTENT_CREATES)) == INTENT_READS) {
        auto_free char *stem = xasprintf("%.*s", (int)(dot - path.text), path.text);
        resolve_name(inquiry, call, (struct path_argument){stem, path.directory}, INTENT_PROBES);
    }
}

/* What is sought among the system's files too is as optional as those. A real attempt says more
 * than the probe before it. */
static void widen_search(struct failure *search, const struct deed *deed, const char *verb,
                         enum gravity gravity)
{
    if (search->places.count == 1 || (deed->intent & INTENT_EXECUTES))
        search->gravity = MAX(search->gravity, gravity);
    else if (search->gravity == GRAVITY_REAL && is_optional_path(deed->place))
        search->gravity = GRAVITY_PROBE;
    if (deed->intent & INTENT_PROBES)
        return;
    search->intent = deed->intent;
    search->call = deed->call;
    search->verb = verb;
}

/* To be refused a file and then to find its namesake is not to have found it, unless it is a
 * program or a library. */
static bool may_be_search(const struct deed *deed, bool is_absent)
{
    if (deed->intent & INTENT_CREATES)
        return false;
    return is_absent || deed->error == ENOTDIR ||
           (deed->intent & (INTENT_PROBES | INTENT_EXECUTES)) ||
           (deed->error == EACCES && strstr(deed->name, ".so"));
}

struct verdict {
    enum gravity gravity;
    enum finding finding;
    const char *verb, *subject, *cause;
};

static void record(struct inquiry *inquiry, const struct deed *deed, struct verdict verdict)
{
    bool is_absent = deed->error == ENOENT && verdict.finding != FINDING_FAULT;
    struct failure *failure = is_absent ? failures_widen_search(&inquiry->failures, deed) : NULL;

    if (failure) {
        widen_search(failure, deed, verdict.verb, verdict.gravity);
        return;
    }

    /* A broken link or interpreter is more than a file that is not there. */
    if (deed->error == ENOENT && !is_absent)
        verdict.gravity = (deed->intent & INTENT_PROBES) && is_optional_path(deed->place)
                              ? GRAVITY_SUSPECT
                              : GRAVITY_REAL;
    failure = failures_add(&inquiry->failures, deed, verdict.verb, verdict.subject, verdict.cause);
    failure->gravity = verdict.gravity;
    failure->is_absent = is_absent;
    failure->is_search = may_be_search(deed, is_absent);
}

static const char *plain_cause(int error)
{
    return error == EXDEV ? "the two paths are on different mounts" : strerror(error);
}

static enum finding look_into(struct buffer *cause, struct inquiry *inquiry,
                              const struct model_call *call, struct attempt attempt)
{
    auto_viewpoint struct viewpoint view;

    if (!viewpoint_open(&view, call->thread->source, &inquiry->device_kinds))
        return FINDING_NONE;
    if (strstr(call->call->name, "access")) {
        view.identity.uid = view.identity.real_uid;
        view.identity.gid = view.identity.real_gid;
    }
    attempt.view = &view;
    return explain_path(cause, &attempt);
}

/* Returns false if the path does not account for the failure, and is not the last that could. */
static bool blame(struct inquiry *inquiry, const struct model_call *call, const char *verb,
                  struct attempt attempt, bool is_last)
{
    auto_free char *name = last_name(attempt.path.text);
    auto_free char *place = path_absolute(call->thread, attempt.path);
    auto_buffer struct buffer cause = {0}, directory = {0};
    enum gravity gravity = path_gravity(place, attempt.intent, attempt.error);
    struct deed deed = deed_of(call, name, place);

    deed.intent = attempt.intent;
    if ((gravity == GRAVITY_NONE && !inquiry->report.context->verbose) ||
        failures_repeat(&inquiry->failures, &deed))
        return true;
    attempt.wants_suggestion = gravity == GRAVITY_REAL;
    attempt.missing_directory = attempt.intent & INTENT_CREATES ? &directory : NULL;

    enum finding finding = look_into(&cause, inquiry, call, attempt);
    if (finding == FINDING_NONE && !is_last)
        return false;

    /* Once it has made the directory, a program may well try another name in it. */
    if (directory.length > 0) {
        deed.place = buffer_text(&directory);
        deed.name = basename(deed.place);
        if (failures_repeat(&inquiry->failures, &deed))
            return true;
    }
    record(
        inquiry, &deed,
        (struct verdict){gravity, finding, verb, attempt.path.text,
                         finding == FINDING_NONE ? plain_cause(deed.error) : buffer_text(&cause)});
    return true;
}

void inquire_of_path(struct inquiry *inquiry, const struct model_call *call, const char *verb,
                     struct path_argument path, unsigned intent)
{
    if (call->call->error == 0)
        resolve(inquiry, call, path, intent);
    else
        blame(inquiry, call, verb, (struct attempt){NULL, path, intent, call->call->error}, true);
}

void inquire_of_paths(struct inquiry *inquiry, const struct model_call *call)
{
    auto_paths struct call_paths paths = call_paths(call);
    unsigned listed = call_index_get(&inquiry->intents, call->call);
    int error = call->call->error;

    for (size_t i = 0; i < paths.count; i++) {
        struct attempt attempt = {NULL, paths.items[i], intent_of(call, listed, i), error};
        if (error == 0)
            resolve(inquiry, call, attempt.path, attempt.intent);
        else if (blame(inquiry, call, verb_of(call->call->name), attempt, i + 1 == paths.count))
            return;
    }
}
