/* Time, in nanoseconds. */
#ifndef BASE_CLOCK_H
#define BASE_CLOCK_H

#include <errno.h>
#include <stdint.h>
#include <time.h>

typedef int64_t nanoseconds;

#define MICROSECOND ((nanoseconds)1000)
#define MILLISECOND ((nanoseconds)1000000)
#define SECOND ((nanoseconds)1000000000)

static inline nanoseconds clock_read(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return now.tv_sec * SECOND + now.tv_nsec;
}

/* Events and deadlines are on this clock, which never jumps. */
static inline nanoseconds clock_now(void)
{
    return clock_read(CLOCK_MONOTONIC);
}

/* Of two deadlines, where 0 is none. */
static inline nanoseconds sooner(nanoseconds a, nanoseconds b)
{
    return a != 0 && (b == 0 || a < b) ? a : b;
}

static inline struct timespec timespec_of(nanoseconds time)
{
    return (struct timespec){time / SECOND, time % SECOND};
}

/* For all of that time, whatever signals come. */
static inline void clock_sleep(nanoseconds time)
{
    struct timespec left = timespec_of(time);

    while (nanosleep(&left, &left) != 0 && errno == EINTR)
        continue;
}

/* What the wall clock read at a moment of clock_now. The coarse clocks tick together, so between
 * two ticks their difference is exact, and moments that are in order stay so. */
static inline nanoseconds clock_to_wall(nanoseconds moment)
{
    nanoseconds tick, wall;

    do {
        tick = clock_read(CLOCK_MONOTONIC_COARSE);
        wall = clock_read(CLOCK_REALTIME_COARSE);
    } while (tick != clock_read(CLOCK_MONOTONIC_COARSE));
    return moment + (wall - tick);
}

#endif
