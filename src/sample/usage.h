/* What processes have used, by the counts that the kernel keeps for rusage. */
#ifndef SAMPLE_USAGE_H
#define SAMPLE_USAGE_H

#include "base/clock.h"
#include "base/map.h"
#include "proc/files.h"

struct usage {
    nanoseconds user_time, system_time;
    uint64_t faults, major_faults, switches;
    uint64_t peak_memory; /* of the largest process, in its whole life */
};

void usage_add(struct usage *sum, struct usage more);

/* Of our children that have been waited for, and theirs. */
struct usage usage_of_children(void);

/* Of a live process and its descendants. The switches are only those of live threads. */
struct usage usage_so_far(pid_t pid);

/* Follows processes that we cannot wait for. They take their counts with them when they go, so it
 * must look now and then. A zeroed one is ready. */
struct usage_watch {
    bool has_looked;
    struct usage last, total; /* their sums at the last look, and the growth since the first */
    struct map switches;      /* of each thread at the last look */
};

void usage_watch_look(struct usage_watch *watch, const pid_list *pids);
void usage_watch_free(struct usage_watch *watch);

#endif
