/* The wall time of events, of which there may be millions in one second. */
#ifndef OUTPUT_WALL_CLOCK_H
#define OUTPUT_WALL_CLOCK_H

#include "base/buffer.h"
#include "base/clock.h"

/* A zeroed clock is ready. */
struct wall_clock {
    nanoseconds checked, offset; /* a moment, and how far ahead of it the wall clock was */
    time_t second;
    char text[32]; /* of that second */
    size_t length;
};

/* As clock_to_wall, but it may take a millisecond to notice that the clock was set. */
nanoseconds wall_clock_at(struct wall_clock *clock, nanoseconds moment);

/* Writes the whole seconds of a wall time, by localtime_r or gmtime_r and a format of strftime's.
 * One clock serves one such pair. */
void wall_clock_add_second(struct wall_clock *clock, struct buffer *out, nanoseconds wall,
                           struct tm *(*split)(const time_t *, struct tm *), const char *format);

#endif
