#include "sample/counters.h"

static const struct {
    uint32_t type;
    uint64_t config;
} events[COUNTERS] = {
    [COUNTER_SWITCHES] = {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES},
    [COUNTER_MIGRATIONS] = {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_MIGRATIONS},
    [COUNTER_CYCLES] = {PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
    [COUNTER_INSTRUCTIONS] = {PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS},
    [COUNTER_CACHE_REFERENCES] = {PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_REFERENCES},
    [COUNTER_CACHE_MISSES] = {PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES},
    [COUNTER_BRANCHES] = {PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS},
    [COUNTER_BRANCH_MISSES] = {PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES},
};

/* The software events here happen in the kernel. For user mode they would open, and count 0. */
struct error *counters_open(struct counters *counters, enum perf_access access,
                            const pid_list *pids, pid_t launched)
{
    struct perf_targets targets = perf_list_targets(pids, launched);
    struct error *error = NULL;

    *counters = (struct counters){.access = access};
    for (size_t i = 0; i < COUNTERS && !error; i++) {
        struct perf_event_attr event = perf_attributes(events[i].type, events[i].config, access);

        if (access >= (event.type == PERF_TYPE_SOFTWARE ? PERF_FULL : PERF_USER_MODE) &&
            perf_has_event(&event))
            error = perf_open_all(&counters->events[i], event, &targets, ANY_CPU);
    }
    vector_free(&targets.threads);
    return error;
}

void counters_close(struct counters *counters)
{
    for (size_t i = 0; i < COUNTERS; i++)
        perf_close_all(&counters->events[i]);
}

struct totals counters_read(const struct counters *counters, nanoseconds wall_time,
                            struct usage usage)
{
    struct totals totals = {counters->access, wall_time, usage};

    totals.counts[COUNTER_SWITCHES] = (struct perf_count){COUNT_KNOWN, usage.switches, 1};
    for (size_t i = 0; i < COUNTERS; i++)
        if (counters->events[i].count > 0)
            totals.counts[i] = perf_scale(perf_read_all(&counters->events[i]));
    return totals;
}
