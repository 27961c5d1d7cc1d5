#include "engine/wakeup.h"

#include <errno.h>
#include <signal.h>
#include <sys/time.h>

#define REPEAT (5 * MILLISECOND)

static volatile sig_atomic_t due;

static void on_alarm(int signal UNUSED)
{
    due = true;
}

static void set_timer(nanoseconds delay)
{
    struct itimerval timer = {.it_interval = {0, REPEAT / MICROSECOND},
                              .it_value = {delay / SECOND, delay % SECOND / MICROSECOND}};

    setitimer(ITIMER_REAL, &timer, NULL);
}

void wakeup_init(void)
{
    sigset_t alarm;

    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm}, NULL);
    sigemptyset(&alarm);
    sigaddset(&alarm, SIGALRM);
    pthread_sigmask(SIG_UNBLOCK, &alarm, NULL);
}

void wakeup_now(void)
{
    int saved_errno = errno;

    due = true;
    set_timer(REPEAT);
    errno = saved_errno;
}

void wakeup_at(nanoseconds deadline)
{
    set_timer(MAX(deadline - clock_now(), 0) + MICROSECOND);
}

bool wakeup_is_due(void)
{
    return due;
}

void wakeup_acknowledge(void)
{
    set_timer(0);
    due = false;
}
