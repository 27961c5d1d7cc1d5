/* Totals for a whole run: times, memory, and whatever the kernel and the CPU count. */
#ifndef SAMPLE_COUNTERS_H
#define SAMPLE_COUNTERS_H

#include "base/buffer.h"
#include "sample/perf_event.h"
#include "sample/usage.h"

enum counter {
    COUNTER_SWITCHES,
    COUNTER_MIGRATIONS,
    COUNTER_CYCLES,
    COUNTER_INSTRUCTIONS,
    COUNTER_CACHE_REFERENCES,
    COUNTER_CACHE_MISSES,
    COUNTER_BRANCHES,
    COUNTER_BRANCH_MISSES,
    COUNTERS,
};

struct counters {
    enum perf_access access;
    perf_fds events[COUNTERS]; /* none for one that is not supported */
};

/* The targets are as for perf_list_targets. Close them whether or not this succeeds. */
struct error *counters_open(struct counters *counters, enum perf_access access,
                            const pid_list *pids, pid_t launched) MUST_CHECK;
void counters_close(struct counters *counters);

struct totals {
    enum perf_access access;
    nanoseconds wall_time;
    struct usage usage;
    struct perf_count counts[COUNTERS];
};

struct totals counters_read(const struct counters *counters, nanoseconds wall_time,
                            struct usage usage);

void totals_write_text(const struct totals *totals, const char *subject, struct buffer *out);
void totals_write_json(const struct totals *totals, struct buffer *out);

#endif
