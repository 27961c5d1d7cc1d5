/* Where a process's code was at one moment, and how to reach its files even after it has exited.
 * A map is shared between our threads, so only one with a single reference may be changed. */
#ifndef SAMPLE_CODE_MAP_H
#define SAMPLE_CODE_MAP_H

#include "base/clock.h"
#include "base/untrusted.h"
#include "proc/maps.h"

struct code_map {
    _Atomic size_t references;
    pid_t pid;
    char name[16];
    struct maps maps; /* whose paths must outlast it */

    bool is_located; /* otherwise these are its parent's */
    pid_t inner_pid; /* as it knows itself */
    uid_t uid;
    nanoseconds born; /* on the wall clock */

    /* A container's root is held open, with the namespace that keeps its mounts. A root among our
     * own mounts is not, since that would keep it from being unmounted. */
    int root, namespace;
    char *root_path;

    int executable; /* in case it is deleted; -1 unless its mount is one that stays */
};

struct code_map *code_map_new(pid_t pid);
struct code_map *code_map_copy(const struct code_map *code, pid_t pid);

static inline struct code_map *code_map_share(struct code_map *code)
{
    code->references++;
    return code;
}

void code_map_release(struct code_map *code);

/* Replaces whatever was at those addresses. */
void code_map_add(struct code_map *code, struct mapping mapping);

/* Finds its root and its ids, through one of its threads. They stay as they were if that is gone.
 */
void code_map_locate(struct code_map *code, pid_t tid);

/* Opens a regular file by its path inside the process's root; otherwise -1. */
int code_map_open(const struct code_map *code, const char *path, enum links links);

#endif
