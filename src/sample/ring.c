#include "sample/ring.h"

#include <errno.h>
#include <sys/mman.h>
#include <time.h>

static size_t page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

/* The ring belongs to an event on ourselves that never fires. One on a thread of the program's
 * could not be polled after that thread's exit. */
bool ring_open(struct ring *ring, int cpu, size_t size)
{
    struct perf_event_attr owner =
        perf_attributes(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY, PERF_USER_MODE);

    owner.inherit = false;
    owner.use_clockid = true;
    owner.clockid = CLOCK_MONOTONIC;
    owner.watermark = true;
    owner.wakeup_watermark = 1; /* a short process's files are best found while it lives */
    *ring = (struct ring){.cpu = cpu, .fd = perf_open(&owner, 0, cpu), .size = size};
    if (ring->fd < 0)
        return false;

    void *mapped = mmap(NULL, page_size() + size, PROT_READ | PROT_WRITE, MAP_SHARED, ring->fd, 0);
    if (mapped == MAP_FAILED) {
        int cause = errno;
        close(ring->fd);
        errno = cause;
        return false;
    }
    ring->control = mapped;
    ring->data = (char *)mapped + page_size();
    return true;
}

void ring_close(struct ring *ring)
{
    munmap(ring->control, page_size() + ring->size);
    close(ring->fd);
    buffer_free(&ring->joined);
}

const struct perf_event_header *ring_peek(struct ring *ring)
{
    uint64_t tail = ring->control->data_tail;

    if (tail == __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE))
        return NULL;

    size_t at = tail % ring->size, room = ring->size - at;
    const struct perf_event_header *record = (const void *)(ring->data + at);
    if (record->size <= room)
        return record;
    if (ring->joined.length == 0) {
        buffer_add_bytes(&ring->joined, record, room);
        buffer_add_bytes(&ring->joined, ring->data, record->size - room);
    }
    return (const void *)ring->joined.bytes;
}

void ring_pop(struct ring *ring, const struct perf_event_header *record)
{
    ring->joined.length = 0;
    __atomic_store_n(&ring->control->data_tail, ring->control->data_tail + record->size,
                     __ATOMIC_RELEASE);
}
