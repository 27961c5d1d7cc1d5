#include "sample/usage.h"

#include "proc/procfs.h"
#include "proc/stat.h"
#include "sample/family.h"

#include <sys/resource.h>

static nanoseconds from_timeval(struct timeval time)
{
    return time.tv_sec * SECOND + time.tv_usec * MICROSECOND;
}

struct usage usage_of_children(void)
{
    struct rusage used = {0};

    getrusage(RUSAGE_CHILDREN, &used);
    return (struct usage){.user_time = from_timeval(used.ru_utime),
                          .system_time = from_timeval(used.ru_stime),
                          .faults = (uint64_t)(used.ru_minflt + used.ru_majflt),
                          .major_faults = (uint64_t)used.ru_majflt,
                          .switches = (uint64_t)(used.ru_nvcsw + used.ru_nivcsw),
                          .peak_memory = (uint64_t)used.ru_maxrss << 10};
}

void usage_add(struct usage *sum, struct usage more)
{
    sum->user_time += more.user_time;
    sum->system_time += more.system_time;
    sum->faults += more.faults;
    sum->major_faults += more.major_faults;
    sum->switches += more.switches;
    sum->peak_memory = MAX(sum->peak_memory, more.peak_memory);
}

/* With the children that it has waited for, and with no switches. A leader that has exited shows
 * no memory. */
static struct usage read_process(pid_t pid)
{
    struct proc_status status;
    struct proc_stat stat;

    if (!proc_read_stat(pid, &stat) || !proc_read_status(proc_live_thread(pid), &status))
        return (struct usage){0};

    int64_t minor = stat.fields[STAT_MINOR_FAULTS] + stat.fields[STAT_CHILDREN_MINOR_FAULTS];
    int64_t major = stat.fields[STAT_MAJOR_FAULTS] + stat.fields[STAT_CHILDREN_MAJOR_FAULTS];
    return (struct usage){.user_time = proc_stat_time(&stat, STAT_USER_TIME) +
                                       proc_stat_time(&stat, STAT_CHILDREN_USER_TIME),
                          .system_time = proc_stat_time(&stat, STAT_SYSTEM_TIME) +
                                         proc_stat_time(&stat, STAT_CHILDREN_SYSTEM_TIME),
                          .faults = (uint64_t)(minor + major),
                          .major_faults = (uint64_t)major,
                          .peak_memory = status.peak_memory};
}

#define GROWTH(before, now) (MAX(before, now) - (before))

/* Returns how many there have been since the earlier counts. */
static uint64_t count_switches(pid_t pid, const struct map *earlier, struct map *counts)
{
    pid_list tids = proc_threads(pid);
    struct proc_status status;
    uint64_t growth = 0;

    vector_each(tid, &tids) {
        if (!proc_read_status(*tid, &status))
            continue;

        const uint64_t *before = map_get(earlier, (uint64_t)*tid);
        uint64_t *count = NEW(uint64_t);
        *count = status.sleeps + status.preemptions;
        growth += GROWTH(before ? *before : 0, *count);
        map_put(counts, (uint64_t)*tid, count);
    }
    vector_free(&tids);
    return growth;
}

/* A sum falls when a process goes that none of the others waits for. */
void usage_watch_look(struct usage_watch *watch, const pid_list *pids)
{
    auto_family struct family family = family_of(pids);
    struct usage now = {0}, last = watch->last;
    struct map counts = {0};

    vector_each(pid, &family.members) {
        usage_add(&now, read_process(*pid));
        now.switches += count_switches(*pid, &watch->switches, &counts);
    }
    if (watch->has_looked)
        usage_add(&watch->total,
                  (struct usage){GROWTH(last.user_time, now.user_time),
                                 GROWTH(last.system_time, now.system_time),
                                 GROWTH(last.faults, now.faults),
                                 GROWTH(last.major_faults, now.major_faults), now.switches,
                                 MAX(last.peak_memory, now.peak_memory)});
    usage_watch_free(watch);
    watch->has_looked = true;
    watch->last = now;
    watch->switches = counts;
}

void usage_watch_free(struct usage_watch *watch)
{
    map_each(uint64_t, count, &watch->switches)
        free(count);
    map_free(&watch->switches);
}

struct usage usage_so_far(pid_t pid)
{
    struct usage_watch watch = {.has_looked = true};

    usage_watch_look(&watch, &(pid_list){&pid, 1, 1});
    usage_watch_free(&watch);
    return watch.total;
}
