/* Which pages of a live process hold data of its own. Reading any other would make the kernel
 * allocate it, or fetch it from a file. */
#ifndef PROC_PAGES_H
#define PROC_PAGES_H

#include "proc/maps.h"

/* The first four are in the order of their bits in coredump_filter. */
enum backing {
    BACKING_PRIVATE,
    BACKING_SHARED,
    BACKING_PRIVATE_FILE,
    BACKING_SHARED_FILE,
    BACKING_DEVICE, /* a read may have effects */
};

struct residence {
    remote_addr start;
    enum backing backing;
    bool is_huge;     /* of hugetlbfs */
    bool is_withheld; /* by MADV_DONTDUMP */
    bool has_own_pages;
};

/* NULL, with errno set, on failure. */
struct pages *pages_open(pid_t tid);
void pages_close(struct pages *pages);

/* Whether the address space has ended, by an exit or an exec. */
bool pages_are_gone(const struct pages *pages);

struct residence pages_residence(const struct pages *pages, const struct mapping *mapping);

/* The first run of such pages from this address on; empty if the mapping has no more. Those between
 * runs are zero, or else as their file has them. A small file that has been changed in memory, and
 * one that has been deleted, are one run. */
struct extent pages_next(struct pages *pages, const struct mapping *mapping, remote_addr from);

#endif
