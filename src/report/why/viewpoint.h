/* The file system as one thread sees it: from its root, with its credentials and its mounts. */
#ifndef REPORT_WHY_VIEWPOINT_H
#define REPORT_WHY_VIEWPOINT_H

#include "model/model.h"

#include <sys/stat.h>

struct viewpoint {
    struct source *source;
    struct map *device_kinds; /* what has been learnt of devices, which outlasts this */
    int root;
    char *root_path; /* in ours; empty if it is ours */
    struct identity identity;
};

/* Close it whether or not this succeeds. */
bool viewpoint_open(struct viewpoint *view, struct source *source, struct map *device_kinds);
void viewpoint_close(struct viewpoint *view);

#define auto_viewpoint __attribute__((cleanup(viewpoint_close)))

/* An O_PATH descriptor of ours for one of the thread's, or -1. */
int viewpoint_handle(const struct viewpoint *view, int fd);

/* Never asks a file system's server. */
bool handle_status(int handle, struct statx *status) MUST_CHECK;

/* By the mode bits. access is of R_OK, W_OK and X_OK. */
bool viewpoint_may(const struct viewpoint *view, const struct statx *file, int access);

struct mount {
    char point[256], type[32];
    bool is_read_only, forbids_exec;
};

bool viewpoint_mount(const struct viewpoint *view, const struct statx *file, struct mount *mount);

/* False on procfs, where "self" would be us, and on FUSE, whose server may be the very program that
 * is waiting for us. */
bool viewpoint_can_enter(const struct viewpoint *view, const struct statx *directory);

#endif
