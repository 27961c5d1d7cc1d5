#include "report/histogram.h"

static uint64_t step_width(unsigned octave)
{
    return MAX((UINT64_C(1) << octave) / STEPS_IN_OCTAVE, 1);
}

void histogram_add(struct histogram *histogram, struct arena *arena, nanoseconds duration)
{
    uint64_t value = (uint64_t)MAX(duration, 1);
    unsigned index = 63 - (unsigned)__builtin_clzll(value);
    struct octave **octave = &histogram->octaves[index];

    if (!*octave)
        *octave = ARENA_NEW(arena, struct octave);
    (*octave)->count++;
    (*octave)->steps[(value - (UINT64_C(1) << index)) / step_width(index)]++;
    histogram->shortest = histogram->count++ ? MIN(histogram->shortest, duration) : duration;
    histogram->longest = MAX(histogram->longest, duration);
    histogram->total += duration;
}

nanoseconds histogram_percentile(const struct histogram *histogram, unsigned percent)
{
    uint64_t rank = (histogram->count * percent + 99) / 100;
    unsigned index = 0, step = 0;

    if (rank == histogram->count)
        return histogram->longest;
    if (rank <= 1)
        return histogram->shortest;
    while (rank > histogram_count_in(histogram, index))
        rank -= histogram_count_in(histogram, index++);
    while (rank > histogram->octaves[index]->steps[step])
        rank -= histogram->octaves[index]->steps[step++];

    uint64_t middle = (UINT64_C(1) << index) + step * step_width(index) + step_width(index) / 2;
    return MIN(MAX((nanoseconds)middle, histogram->shortest), histogram->longest);
}
