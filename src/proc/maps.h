/* The mappings of an address space. */
#ifndef PROC_MAPS_H
#define PROC_MAPS_H

#include "base/buffer.h"
#include "base/vector.h"

/* Addresses from start up to end. */
struct extent {
    remote_addr start, end;
};

/* For searching: 0 if the address is inside. */
static inline int extent_compare(remote_addr address, struct extent extent)
{
    return (address >= extent.end) - (address < extent.start);
}

struct mapping {
    remote_addr start, end;
    uint64_t offset, inode;
    bool readable, writable, executable, shared;
    const char *path; /* "" if anonymous */
};

struct maps {
    VECTOR(struct mapping) mappings; /* in order of address */
    struct buffer text;
};

/* Empty if the thread is gone. */
struct maps maps_read(pid_t tid);

/* As quick for thousands of mappings as for a few, where the kernel allows. It may have no more
 * than the one that holds the address and the one that touches that from below, with no paths. */
struct maps maps_read_around(pid_t tid, remote_addr address);
void maps_free(struct maps *maps);

#define auto_maps __attribute__((cleanup(maps_free)))

const struct mapping *maps_find(const struct maps *maps, remote_addr address);

/* What the kernel adds to the path of such a file. */
#define DELETED_MARK " (deleted)"

bool mapping_is_deleted(const struct mapping *mapping);

/* A handle (O_PATH) on the very file that is mapped, even in a container or, given the privilege,
 * after it has been deleted; otherwise -1. */
int mapping_find_file(pid_t tid, const struct mapping *mapping);

/* Opens that for reading, if it is a regular file; otherwise -1. */
int mapping_open(pid_t tid, const struct mapping *mapping);

/* A handle on the thread's root directory, or -1. */
int thread_root(pid_t tid);

#endif
