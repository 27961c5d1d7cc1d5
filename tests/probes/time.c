/* Clocks, sleeps and timers. */
#include "probe.h"

#include <signal.h>
#include <time.h>

enum { TIMEX_INTS = 52 };

/* The calls that take a timespec, in one of their versions. */
struct timespec_calls {
    long gettime, settime, getres, sleep, timer_gettime, timer_settime, timerfd_gettime,
        timerfd_settime;
};

static const long times[] = {1, 2, -3, -4};

static void probe_timespecs(const struct timespec_calls *calls, const void *values)
{
    for (int clock = -7; clock <= 24; clock++)
        PROBE(0, calls->gettime, DIRTY(clock), values);
    PROBE(-EINVAL, calls->gettime, 0, values);
    PROBE(0, calls->getres, 0, NULL);
    PROBE(-EPERM, calls->settime, 0, values);
    PROBE(-EFAULT, calls->settime, 0, at_page_end(values, 7));
    for (int flags = -1; flags <= 2; flags++) {
        PROBE(0, calls->sleep, CLOCK_MONOTONIC, DIRTY(flags), values, values);
        PROBE(0, calls->timer_settime, DIRTY(-1), DIRTY(flags), values, values);
        PROBE(-EBADF, calls->timerfd_settime, 0, DIRTY(flags), values, values);
    }
    PROBE(0, calls->timer_gettime, 1, values);
    PROBE(0, calls->timerfd_gettime, 0, values);
}

static void probe_seconds(void)
{
    static const int zone[] = {-60, 1};
    static const long seconds[] = {0, 1, -1, 1700000000};

    for (size_t i = 0; i < COUNT(seconds); i++)
        PROBE(seconds[i] & 0x7fffffff, SYS_time, &seconds[i]);
    PROBE(-EFAULT, SYS_time, seconds);
    PROBE(0, SYS_gettimeofday, times, zone);
    PROBE(-EFAULT, SYS_gettimeofday, times, zone);
    PROBE(-EPERM, SYS_settimeofday, times + 2, zone);
    PROBE(0, SYS_nanosleep, times, times);
    PROBE(-EINTR, SYS_nanosleep, times + 2, times);
#ifdef SYS_stime
    PROBE(-EPERM, SYS_stime, &seconds[3]);
    PROBE(0, SYS_stime, at_page_end(&seconds[3], sizeof *seconds));
#endif
}

static void probe_timers(void)
{
    static const int id = -5;
    static struct sigevent event = {.sigev_signo = SIGALRM};

    PROBE(3, SYS_alarm, DIRTY(-1));
    for (int which = 0; which <= 3; which++) {
        PROBE(0, SYS_getitimer, DIRTY(which), times);
        PROBE(-EINVAL, SYS_setitimer, DIRTY(which), times, times);
    }
    event.sigev_notify_function = (void (*)(union sigval))0x1000;
    for (event.sigev_notify = 0; event.sigev_notify <= 5; event.sigev_notify++) {
        PROBE(0, SYS_timer_create, CLOCK_BOOTTIME, &event, &id);
        event.sigev_value.sival_int--;
    }
    PROBE(-EINVAL, SYS_timer_create, 0, NULL, &id);
    PROBE(2, SYS_timer_getoverrun, DIRTY(-1));
    PROBE(0, SYS_timer_delete, DIRTY(-1));
    for (unsigned long flag = 1; flag; flag <<= 1)
        PROBE(0, SYS_timerfd_create, CLOCK_MONOTONIC, flag);
}

/* Each layout has its status at a different offset, so every int gets the bit. */
static void probe_steering(long call)
{
    static int timex[TIMEX_INTS];

    for (unsigned bit = 0; bit <= 16; bit++) {
        for (size_t i = 0; i < TIMEX_INTS; i++)
            timex[i] = 1 << bit;
        PROBE(bit, call, CLOCK_REALTIME, timex);
    }
    for (size_t i = 0; i < TIMEX_INTS; i++)
        timex[i] = -1 - (int)i;
    PROBE(0, call, CLOCK_TAI, timex);
    PROBE(0, call, CLOCK_TAI, NULL);
    PROBE(0, call, CLOCK_TAI, unreadable());
    PROBE(-EPERM, call, CLOCK_TAI, timex);
    PROBE(1, SYS_adjtimex, timex);
}

void probes(void)
{
    static const struct timespec_calls calls = {
        SYS_clock_gettime, SYS_clock_settime, SYS_clock_getres,    SYS_clock_nanosleep,
        SYS_timer_gettime, SYS_timer_settime, SYS_timerfd_gettime, SYS_timerfd_settime};

    probe_timespecs(&calls, times);
    probe_seconds();
    probe_timers();
    probe_steering(SYS_clock_adjtime);
#ifdef SYS_clock_gettime64
    static const int64_t wide_times[] = {1LL << 40, 2, -3, 4};
    static const struct timespec_calls wide_calls = {
        SYS_clock_gettime64,        SYS_clock_settime64,  SYS_clock_getres_time64,
        SYS_clock_nanosleep_time64, SYS_timer_gettime64,  SYS_timer_settime64,
        SYS_timerfd_gettime64,      SYS_timerfd_settime64};

    probe_timespecs(&wide_calls, wide_times);
    probe_steering(SYS_clock_adjtime64);
#endif
}
