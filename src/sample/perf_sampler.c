/* Without root an inherited event can be mapped only if it is bound to a CPU, so each thread has an
 * event for each CPU, and each CPU a ring. */
#include "sample/perf_sampler.h"

#include "sample/perf_records.h"
#include "sample/ring.h"

#include <errno.h>
#include <poll.h>
#include <sys/ioctl.h>

enum {
    LARGEST_RING = 4 << 20,
    USUAL_RING = 512 << 10, /* what any user may lock for each CPU, by default */
    SMALLEST_RING = 64 << 10,
    ALL_RINGS = 64 << 20,
    LARGEST_STACK_COPY = UINT16_MAX & ~7, /* a record's size has 16 bits */
    MAX_ATTEMPTS = 4,
};

struct perf_sampler {
    struct record_reader reader;
    VECTOR(struct ring) rings;
    perf_fds events;
};

static struct perf_event_attr event_for(struct sampling sampling, enum perf_access access)
{
    static const struct {
        uint32_t type;
        uint64_t config;
    } events[] = {
        [PROFILE_CPU] = {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK},
        [PROFILE_PAGE_FAULTS] = {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS},
        [PROFILE_CONTEXT_SWITCHES] = {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES},
        [PROFILE_CACHE_MISSES] = {PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES},
    };
    struct perf_event_attr event =
        perf_attributes(events[sampling.kind].type, events[sampling.kind].config, access);

    event.freq = true;
    event.sample_freq = sampling.frequency;
    return event;
}

/* A switch happens in the kernel, so an event for user mode would count none. */
bool perf_sampler_can(struct sampling sampling, enum perf_access access)
{
    if (access == PERF_FORBIDDEN || sampling.kind == PROFILE_WALL ||
        sampling.kind == PROFILE_OFF_CPU ||
        (sampling.kind == PROFILE_CONTEXT_SWITCHES && access != PERF_FULL))
        return false;

    struct perf_event_attr event = event_for(sampling, access);
    perf_records_request(&event, LARGEST_STACK_COPY);
    return perf_has_event(&event);
}

struct perf_sampler *perf_sampler_new(struct collector *collector, struct processes *processes)
{
    struct perf_sampler *sampler = NEW(struct perf_sampler);

    sampler->reader = (struct record_reader){collector, processes};
    return sampler;
}

static void close_all(struct perf_sampler *sampler)
{
    perf_close_all(&sampler->events);
    vector_each(ring, &sampler->rings)
        ring_close(ring);
    vector_free(&sampler->rings);
}

void perf_sampler_free(struct perf_sampler *sampler)
{
    if (sampler)
        close_all(sampler);
    free(sampler);
}

/* Returns 0 or an errno. */
static int open_rings_of_size(struct perf_sampler *sampler, int cpus, size_t size)
{
    struct ring ring;

    close_all(sampler);
    for (int cpu = 0; cpu < cpus; cpu++) {
        if (ring_open(&ring, cpu, size))
            vector_push(&sampler->rings, ring);
        else if (errno != ENODEV)
            return errno;
    }
    return 0;
}

/* The limit on locked memory is shared with the user's other processes, so only trying tells. */
static struct error *open_rings(struct perf_sampler *sampler)
{
    int cpus = (int)sysconf(_SC_NPROCESSORS_CONF), cause;
    size_t size = LARGEST_RING;

    while (size > USUAL_RING && size * (size_t)cpus > ALL_RINGS)
        size /= 2;
    while ((cause = open_rings_of_size(sampler, cpus, size)) != 0) {
        bool is_too_large = cause == EPERM || cause == ENOMEM;

        if (!is_too_large)
            return error_new("cannot make a buffer for samples: %s", strerror(cause));
        if ((size /= 2) < SMALLEST_RING)
            return error_new("cannot lock memory for samples; raise `ulimit -l`, or end your "
                             "other profiles");
    }
    return NULL;
}

static struct error *open_events(struct perf_sampler *sampler, struct perf_event_attr event,
                                 const struct perf_targets *targets)
{
    struct error *error = open_rings(sampler);

    for (size_t i = 0; i < sampler->rings.count && !error; i++) {
        const struct ring *ring = &sampler->rings.items[i];
        size_t next = sampler->events.count;

        perf_records_request(&event, MIN(ring->size / 8, LARGEST_STACK_COPY));
        error = perf_open_all(&sampler->events, event, targets, ring->cpu);
        for (; next < sampler->events.count && !error; next++)
            if (ioctl(sampler->events.items[next], PERF_EVENT_IOC_SET_OUTPUT, ring->fd) != 0)
                error = error_from_errno("cannot direct samples to their buffer");
    }
    return error;
}

static bool has_newcomers(const struct perf_targets *before, const struct perf_targets *after)
{
    struct map known = {0};
    bool found = false;

    vector_each(thread, &before->threads)
        map_put(&known, (uint64_t)thread->tid, thread);
    vector_each(thread, &after->threads)
        found |= !map_get(&known, (uint64_t)thread->tid);
    map_free(&known);
    return found;
}

/* A ring tells of a loss only with its next record, so it never tells of one at the end. */
static bool ask_for_losses(struct perf_event_attr *event)
{
    struct perf_event_attr asking = *event;

    asking.read_format |= READS_LOST_RECORDS;
    if (!perf_has_event(&asking))
        return false;
    *event = asking;
    return true;
}

/* A thread that is born while the events are being opened may have inherited all, some or none, so
 * then they are opened anew. */
struct error *perf_sampler_start(struct perf_sampler *sampler, struct sampling sampling,
                                 enum perf_access access, const pid_list *pids, pid_t launched)
{
    struct perf_targets targets = perf_list_targets(pids, launched);
    struct perf_event_attr event = event_for(sampling, access);
    struct error *error;

    sampler->reader.skips_losses = ask_for_losses(&event);
    sampler->reader.weighs_by_period = sampling.kind != PROFILE_CPU;
    for (unsigned attempt = 1;; attempt++) {
        error = open_events(sampler, event, &targets);
        if (error || attempt == MAX_ATTEMPTS)
            break;

        struct perf_targets before = targets;
        targets = perf_list_targets(pids, launched);

        bool again = has_newcomers(&before, &targets);
        vector_free(&before.threads);
        if (!again)
            break;
    }
    vector_each(thread, &targets.threads)
        processes_add_thread(sampler->reader.processes, thread->pid, 0);
    vector_free(&targets.threads);
    return error;
}

/* Whatever led to a record was written before that record's time. So up to a time that has passed,
 * the rings can be merged with no cause coming after its effect. */
static void drain(struct perf_sampler *sampler)
{
    for (nanoseconds limit = clock_now();;) {
        struct ring *oldest = NULL;
        nanoseconds time = limit;

        vector_each(ring, &sampler->rings) {
            const struct perf_event_header *record = ring_peek(ring);

            if (record && perf_record_time(record) <= time) {
                time = perf_record_time(record);
                oldest = ring;
            }
        }
        if (!oldest)
            return;

        const struct perf_event_header *record = ring_peek(oldest);
        perf_record_handle(&sampler->reader, record);
        ring_pop(oldest, record);
    }
}

void perf_sampler_serve(struct perf_sampler *sampler, int fd)
{
    size_t count = sampler->rings.count;
    struct pollfd watched[count + 1];

    for (size_t i = 0; i <= count; i++)
        watched[i] = (struct pollfd){i < count ? sampler->rings.items[i].fd : fd, POLLIN, 0};
    poll(watched, count + 1, -1);
    drain(sampler);
}

uint64_t perf_sampler_stop(struct perf_sampler *sampler)
{
    vector_each(event, &sampler->events)
        ioctl(*event, PERF_EVENT_IOC_DISABLE, 0);
    drain(sampler);

    struct perf_reading total = perf_read_all(&sampler->events);
    collector_count_lost(sampler->reader.collector, total.lost);
    close_all(sampler);
    return total.value;
}
