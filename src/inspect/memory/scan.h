/* Finds the aligned words of a snapshot's memory whose values lie in a range, in constant space. */
#ifndef INSPECT_MEMORY_SCAN_H
#define INSPECT_MEMORY_SCAN_H

#include "inspect/snapshot.h"

struct scan {
    struct snapshot *snapshot;
    struct extent values; /* 0 is never found, since pages of zeros are passed over */

    /* Called in order of address. It may read the snapshot. */
    void (*found)(struct scan *scan, remote_addr address, uint64_t value);

    /* Asked every few milliseconds, unless it is NULL. */
    bool (*is_cancelled)(void);
};

/* The first part of an extent that may hold data, which ends at 0 if there is none. All of the
 * extent must be mapped. */
struct extent snapshot_next_data(struct snapshot *snapshot, struct extent within);

/* These fail if they are cancelled. */
bool scan_mapping(struct scan *scan, const struct mapping *mapping);
bool scan_memory(struct scan *scan);

#endif
