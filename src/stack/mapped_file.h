/* The file behind a mapping: which it is, and its contents. */
#ifndef STACK_MAPPED_FILE_H
#define STACK_MAPPED_FILE_H

#include "base/clock.h"
#include "stack/process_view.h"

struct mapped_file {
    const struct process_view *view;
    const struct mapping *mapping; /* one of its own */
};

/* Equal identities have equal contents. It has no padding. */
struct file_identity {
    uint64_t device, inode, size;
    nanoseconds changed;  /* on the wall clock; 0 for a file that exists only in memory */
    uint64_t fingerprint; /* of such a file */
};

/* A core file gives no inodes. */
static inline bool mapping_has_file(const struct mapping *mapping)
{
    return mapping->inode != 0 || mapping->path[0] == '/';
}

bool mapped_file_is_vdso(const struct mapping *mapping);

/* A descriptor, or -1. */
int mapped_file_open(struct mapped_file file);

/* Whether the live thread still has a file of that path at just those addresses. */
bool mapped_file_is_still_there(struct mapped_file file);

struct file_identity mapped_file_identify(struct mapped_file file);

/* For the vDSO, or a deleted file that we may not open: a file with just the parts that are mapped,
 * or -1. */
int mapped_file_copy(struct mapped_file file);

#endif
