/* Opens perf events. They are always on threads, and never on a whole CPU. */
#ifndef SAMPLE_PERF_EVENT_H
#define SAMPLE_PERF_EVENT_H

#include "base/error.h"
#include "base/vector.h"
#include "proc/files.h"

#include <linux/perf_event.h>

enum { ANY_CPU = -1 };

enum perf_access {
    PERF_FORBIDDEN,
    PERF_USER_MODE, /* nothing that happens in the kernel is seen */
    PERF_FULL,
};

/* What this process may do. After PERF_FORBIDDEN, errno says why. */
enum perf_access perf_find_access(void);

/* It covers the threads and children that are made later, and starts disabled. */
struct perf_event_attr perf_attributes(uint32_t type, uint64_t config, enum perf_access access);

/* Returns -1 with errno set on failure. tid is 0 for the caller. */
int perf_open(const struct perf_event_attr *attributes, pid_t tid, int cpu);

/* Whether the machine has such an event. */
bool perf_has_event(const struct perf_event_attr *attributes);

struct perf_target {
    pid_t pid, tid;
    bool awaits_exec;
};

/* The threads that there are to begin with. */
struct perf_targets {
    VECTOR(struct perf_target) threads;
};

/* Of the processes and their descendants, and of a program that has yet to exec, unless that is 0.
 */
struct perf_targets perf_list_targets(const pid_list *pids, pid_t launched);

/* One event on many threads. */
typedef VECTOR(int) perf_fds;

/* Adds an enabled event for each thread that is still there. */
struct error *perf_open_all(perf_fds *fds, struct perf_event_attr attributes,
                            const struct perf_targets *targets, int cpu) MUST_CHECK;
void perf_close_all(perf_fds *fds);

struct perf_count {
    enum { COUNT_UNSUPPORTED, COUNT_NEVER_SCHEDULED, COUNT_KNOWN } state;
    uint64_t value;
    double share; /* of the time for which it had a counter; the value is scaled up by that */
};

enum { READS_LOST_RECORDS = 1 << 4 }; /* PERF_FORMAT_LOST, since Linux 6.0 */

/* What read gives. */
struct perf_reading {
    uint64_t value, time_enabled, time_running;
    uint64_t lost; /* 0 without READS_LOST_RECORDS */
};

struct perf_count perf_scale(struct perf_reading reading);
struct perf_reading perf_read_all(const perf_fds *fds);

#endif
