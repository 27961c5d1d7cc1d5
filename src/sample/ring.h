/* The buffer that the kernel writes one CPU's perf records to. */
#ifndef SAMPLE_RING_H
#define SAMPLE_RING_H

#include "base/buffer.h"
#include "sample/perf_event.h"

struct ring {
    int cpu;
    int fd; /* readable when there is a record */
    struct perf_event_mmap_page *control;
    const char *data;
    size_t size;
    struct buffer joined; /* a record that wraps around */
};

/* The size is a power of two, of a page or more. Fails with errno set: to EPERM if it is more
 * memory than may be locked, and to ENODEV if the CPU is offline. */
bool ring_open(struct ring *ring, int cpu, size_t size) MUST_CHECK;
void ring_close(struct ring *ring);

/* The oldest record, or NULL. It is valid until the next call. */
const struct perf_event_header *ring_peek(struct ring *ring);
void ring_pop(struct ring *ring, const struct perf_event_header *record);

#endif
