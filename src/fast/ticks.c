#include "fast/ticks.h"

#include "arch/x86_64/agent.h"

#define RECALIBRATE_AFTER (2 * MILLISECOND)

/* The best of a few, since any one may be interrupted. */
static struct tick_reading take_reading(void)
{
    enum { ATTEMPTS = 3 };
    struct tick_reading best = {0};
    uint64_t least = UINT64_MAX;

    for (int i = 0; i < ATTEMPTS; i++) {
        uint64_t before = agent_ticks();
        nanoseconds time = clock_now();
        uint64_t spent = agent_ticks() - before;
        if (spent < least) {
            least = spent;
            best = (struct tick_reading){before + spent / 2, time};
        }
    }
    return best;
}

void tick_clock_start(struct tick_clock *clock)
{
    clock->base = clock->next_base = clock->latest = take_reading();
    clock->period = 0;
}

/* The rate is that of the last second or two, as the clock can be slewed. */
uint64_t tick_clock_read(struct tick_clock *clock)
{
    uint64_t ticks = agent_ticks();

    if (clock->period > 0 &&
        (double)(ticks - clock->latest.ticks) * clock->period < RECALIBRATE_AFTER)
        return ticks;
    clock->latest = take_reading();
    if (clock->latest.time - clock->next_base.time > SECOND) {
        clock->base = clock->next_base;
        clock->next_base = clock->latest;
    }
    clock->period = (double)(clock->latest.time - clock->base.time) /
                    (double)MAX(clock->latest.ticks - clock->base.ticks, 1);
    return ticks;
}
