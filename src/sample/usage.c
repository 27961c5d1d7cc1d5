#include "sample/usage.h"

#include "proc/activity.h"
#include "proc/procfs.h"
#include "proc/stat.h"
#include "sample/family.h"

#include <sys/resource.h>

/* TIME_RUNNING TIME_RUNNABLE RUNS */
struct thread_schedule thread_read_schedule(pid_t tid)
{
    auto_buffer struct buffer line = {0};
    struct thread_schedule schedule = {0};
    struct proc_activity activity;

    proc_read(tid, "schedstat", &line);

    const char *runs = strrchr(buffer_text(&line), ' ');
    if (runs)
        schedule =
            (struct thread_schedule){strtoll(line.bytes, NULL, 10), strtoull(runs, NULL, 10)};
    if (schedule.runs == 0 && proc_read_activity(tid, &activity))
        schedule.cpu_time = activity.user_time + activity.system_time;
    return schedule;
}

bool thread_read_switches(pid_t tid, char *state, struct thread_switches *switches)
{
    auto_buffer struct buffer status = {0};

    if (!proc_read(tid, "status", &status))
        return false;
    *state = *file_field(buffer_text(&status), "State");
    switches->voluntary = file_number(status.bytes, "voluntary_ctxt_switches", 10);
    switches->forced = file_number(status.bytes, "nonvoluntary_ctxt_switches", 10);
    return true;
}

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
    auto_buffer struct buffer status = {0};
    struct proc_stat stat;

    if (!proc_read_stat(pid, &stat) || !proc_read(proc_live_thread(pid), "status", &status))
        return (struct usage){0};

    int64_t minor = stat.fields[STAT_MINOR_FAULTS] + stat.fields[STAT_CHILDREN_MINOR_FAULTS];
    int64_t major = stat.fields[STAT_MAJOR_FAULTS] + stat.fields[STAT_CHILDREN_MAJOR_FAULTS];
    return (struct usage){.user_time = proc_stat_time(&stat, STAT_USER_TIME) +
                                       proc_stat_time(&stat, STAT_CHILDREN_USER_TIME),
                          .system_time = proc_stat_time(&stat, STAT_SYSTEM_TIME) +
                                         proc_stat_time(&stat, STAT_CHILDREN_SYSTEM_TIME),
                          .faults = (uint64_t)(minor + major),
                          .major_faults = (uint64_t)major,
                          .peak_memory = file_number(buffer_text(&status), "VmHWM", 10) << 10};
}

#define GROWTH(before, now) (MAX(before, now) - (before))

/* Returns how many there have been since the earlier counts. */
static uint64_t count_switches(pid_t pid, const struct map *earlier, struct map *counts)
{
    pid_list tids = proc_threads(pid);
    struct thread_switches switches;
    uint64_t growth = 0;

    vector_each(tid, &tids) {
        if (!thread_read_switches(*tid, &(char){0}, &switches))
            continue;

        const uint64_t *before = map_get(earlier, (uint64_t)*tid);
        uint64_t *count = NEW(uint64_t);
        *count = switches.voluntary + switches.forced;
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
