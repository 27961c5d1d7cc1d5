/* Counts durations in bounded memory, closely enough for percentiles. */
#ifndef REPORT_HISTOGRAM_H
#define REPORT_HISTOGRAM_H

#include "base/arena.h"
#include "base/clock.h"

/* Octave n has the durations from 2^n ns up to twice that. The first has 0 too. */
enum { OCTAVES = 63, STEPS_IN_OCTAVE = 16 };

struct octave {
    uint64_t count, steps[STEPS_IN_OCTAVE];
};

/* A zeroed histogram is empty and ready. */
struct histogram {
    uint64_t count;
    nanoseconds total, shortest, longest;
    struct octave *octaves[OCTAVES]; /* NULL where there is nothing */
};

void histogram_add(struct histogram *histogram, struct arena *arena, nanoseconds duration);

/* The duration that this percentage do not exceed, to within 1 part in 32. 0 if it is empty. */
nanoseconds histogram_percentile(const struct histogram *histogram, unsigned percent);

static inline uint64_t histogram_count_in(const struct histogram *histogram, unsigned octave)
{
    return histogram->octaves[octave] ? histogram->octaves[octave]->count : 0;
}

#endif
