#include "sample/perf_event.h"

#include "proc/procfs.h"
#include "sample/family.h"

#include <errno.h>
#include <sys/syscall.h>

struct perf_event_attr perf_attributes(uint32_t type, uint64_t config, enum perf_access access)
{
    return (struct perf_event_attr){
        .type = type,
        .size = sizeof(struct perf_event_attr),
        .config = config,
        .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
        .disabled = true,
        .inherit = true,
        .exclude_kernel = access != PERF_FULL,
        .exclude_hv = access != PERF_FULL,
    };
}

int perf_open(const struct perf_event_attr *attributes, pid_t tid, int cpu)
{
    struct perf_event_attr copy = *attributes; /* the kernel may write to it */

    return (int)syscall(SYS_perf_event_open, &copy, tid, cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

bool perf_has_event(const struct perf_event_attr *attributes)
{
    auto_close int fd = perf_open(attributes, 0, ANY_CPU);

    return fd >= 0;
}

enum perf_access perf_find_access(void)
{
    enum perf_access access = PERF_FULL;

    for (; access > PERF_FORBIDDEN; access--) {
        struct perf_event_attr clock =
            perf_attributes(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK, access);
        if (perf_has_event(&clock))
            break;
    }
    return access;
}

struct perf_targets perf_list_targets(const pid_list *pids, pid_t launched)
{
    struct perf_targets targets = {0};
    auto_family struct family family = family_of(pids);

    vector_each(pid, &family.members) {
        pid_list tids = proc_threads(*pid);

        vector_each(tid, &tids)
            vector_push(&targets.threads, (struct perf_target){*pid, *tid});
        vector_free(&tids);
    }
    if (launched != 0)
        vector_push(&targets.threads, (struct perf_target){launched, launched, true});
    return targets;
}

static struct error *refusal(pid_t pid, int cause)
{
    struct error *error = error_new("cannot open a perf event on %d: %s", pid, strerror(cause));

    if (cause == EACCES || cause == EPERM)
        return error_suggest(error,
                             "it must be a process of yours with no privileges, or you root");
    if (cause == EMFILE)
        return error_suggest(error, "each thread needs one for each CPU, so raise `ulimit -Hn`");
    return error;
}

struct error *perf_open_all(perf_fds *fds, struct perf_event_attr attributes,
                            const struct perf_targets *targets, int cpu)
{
    vector_each(target, &targets->threads) {
        attributes.disabled = attributes.enable_on_exec = target->awaits_exec;

        int fd = perf_open(&attributes, target->tid, cpu);
        if (fd >= 0)
            vector_push(fds, fd);
        else if (errno != ESRCH)
            return refusal(target->pid, errno);
    }
    return NULL;
}

void perf_close_all(perf_fds *fds)
{
    vector_each(fd, fds)
        close(*fd);
    vector_free(fds);
}

struct perf_count perf_scale(struct perf_reading reading)
{
    if (reading.time_running >= reading.time_enabled)
        return (struct perf_count){COUNT_KNOWN, reading.value, 1};
    if (reading.time_running == 0)
        return (struct perf_count){COUNT_NEVER_SCHEDULED};

    double share = (double)reading.time_running / (double)reading.time_enabled;
    return (struct perf_count){COUNT_KNOWN, (uint64_t)((double)reading.value / share), share};
}

struct perf_reading perf_read_all(const perf_fds *fds)
{
    struct perf_reading sum = {0};

    vector_each(fd, fds) {
        struct perf_reading one = {0};

        if (read(*fd, &one, sizeof one) <= 0)
            continue;
        sum.value += one.value;
        sum.time_enabled += one.time_enabled;
        sum.time_running += one.time_running;
        sum.lost += one.lost;
    }
    return sum;
}
