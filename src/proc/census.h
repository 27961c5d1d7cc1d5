/* Who has which children, and who has which files open, among all processes but ours. /proc has no
 * such index, so each is made by one pass, when it is first needed. */
#ifndef PROC_CENSUS_H
#define PROC_CENSUS_H

#include "base/map.h"
#include "proc/files.h"

#include <sys/stat.h>

struct holder {
    pid_t pid;
    pid_t tid; /* by which /proc shows its descriptors */
    int fd;
    uint64_t device;

    /* Read when its file is first asked about, since many may wait for one file. */
    char *name, *info; /* its process's, and its fdinfo */
};

typedef VECTOR(struct holder) holder_list;

/* A zeroed one is ready. */
struct census {
    struct map children; /* by parent */
    struct map holders;  /* by inode */
    bool has_children, has_holders;
};

void census_free(struct census *census);

/* Zombies too. Never NULL. */
const pid_list *census_children(struct census *census, pid_t parent);

/* The descriptors that are open on a file, in the processes that we may look into. The caller frees
 * the list, and the census the strings. */
holder_list census_holders(struct census *census, const struct statx *file);

#endif
