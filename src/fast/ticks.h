/* Turns the readings of the CPU's counter into times of clock_now. */
#ifndef FAST_TICKS_H
#define FAST_TICKS_H

#include "base/clock.h"

struct tick_reading {
    uint64_t ticks;
    nanoseconds time;
};

struct tick_clock {
    struct tick_reading base, next_base, latest;
    double period; /* in nanoseconds */
};

void tick_clock_start(struct tick_clock *clock);

/* Keeps it in step, and returns the counter's present reading. */
uint64_t tick_clock_read(struct tick_clock *clock);

/* Of a recent reading. */
static inline nanoseconds tick_clock_time(const struct tick_clock *clock, uint64_t ticks)
{
    return clock->latest.time +
           (nanoseconds)((double)(int64_t)(ticks - clock->latest.ticks) * clock->period);
}

#endif
