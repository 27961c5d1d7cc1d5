/* Looks a path up a name at a time, as the kernel did for a thread, to find where that stopped. It
 * follows links itself, so that none leads out of the thread's root, and opens nothing. */
#ifndef REPORT_WHY_WALK_H
#define REPORT_WHY_WALK_H

#include "model/paths.h"
#include "report/why/viewpoint.h"

enum walk_end {
    WALK_UNKNOWN,
    WALK_FOUND,
    WALK_MISSING,       /* the name is not in the directory */
    WALK_NOT_DIRECTORY, /* the file was to be one */
    WALK_DENIED,        /* the directory may not be entered */
    WALK_LOOP,
    WALK_TOO_LONG, /* the name is */
};

struct walk_step {
    int handle; /* -1 if there is none */
    struct statx status;
};

struct walk {
    enum walk_end end;
    struct walk_step directory, file;
    struct buffer directory_path; /* as the thread would write it; empty for its root */
    struct buffer name;
    bool is_last; /* no name follows it */

    /* The link of the path itself whose target was being followed; both are empty if none. */
    struct buffer link_name, link_target;
    bool link_is_last;
};

struct walk walk_path(const struct viewpoint *view, struct path_argument path, bool follows_last);
void walk_free(struct walk *walk);

#define auto_walk __attribute__((cleanup(walk_free)))

/* Opens what was found, if it is a regular file or a directory; otherwise returns -1. */
int walk_step_open(const struct walk_step *step);

/* The name of a user or group, by the thread's own /etc/passwd or /etc/group. */
void add_account_name(struct buffer *out, const struct viewpoint *view, const char *database,
                      uint32_t id);

#endif
