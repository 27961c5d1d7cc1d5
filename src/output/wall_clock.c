#include "output/wall_clock.h"

nanoseconds wall_clock_at(struct wall_clock *clock, nanoseconds moment)
{
    if (clock->checked == 0 || llabs(moment - clock->checked) > MILLISECOND) {
        clock->checked = moment;
        clock->offset = clock_to_wall(moment) - moment;
    }
    return moment + clock->offset;
}

void wall_clock_add_second(struct wall_clock *clock, struct buffer *out, nanoseconds wall,
                           struct tm *(*split)(const time_t *, struct tm *), const char *format)
{
    time_t second = wall / SECOND;
    struct tm parts;

    if (clock->length == 0 || second != clock->second) {
        clock->second = second;
        clock->length =
            split(&second, &parts) ? strftime(clock->text, sizeof clock->text, format, &parts) : 0;
    }
    buffer_add_bytes(out, clock->text, clock->length);
}
