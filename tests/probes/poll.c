/* poll, select and epoll. */
#include "probe.h"

#include <poll.h>
#include <sys/epoll.h>
#include <time.h>

#ifdef SYS__newselect
#define SYS_select_in_registers SYS__newselect
#else
#define SYS_select_in_registers SYS_select
#endif

static const long results[] = {-EBADF, 0, 1, 3};
static const struct timespec timeout = {1, 2};
static const int64_t timeout64[] = {1LL << 32, 2};
static const uint64_t signals = 0x5;

static void probe_poll(long result)
{
    static const struct pollfd fds[] = {
        {0, POLLIN, POLLHUP}, {-1, POLLIN, 0}, {99, 0, 0}, {98, -1, 0x800}};
    static struct timespec changing;

    PROBE(result, SYS_poll, fds, DIRTY(COUNT(fds)), DIRTY(-1));
    PROBE(result, SYS_poll, fds + 1, 2, 0);
    PROBE(result, SYS_poll, fds, 0, 5);
    PROBE(result, SYS_poll, NULL, 1, 5);
    PROBE(result, SYS_poll, unreadable(), 1, 5);
    PROBE(result, SYS_poll, at_page_end(fds, sizeof *fds), 1 << 24, 5);
    PROBE(result, SYS_poll, at_page_end(fds + 1, sizeof *fds), 2, 5);
    changing = timeout;
    during_next_probe(&changing, &(struct timespec){0, 7}, sizeof changing);
    PROBE(result, SYS_ppoll, fds, 1, &changing, &signals, sizeof signals);
    PROBE(result, SYS_ppoll, fds, 1, unreadable(), &signals, 4);
    PROBE(result, SYS_ppoll, fds + 1, 2, &timeout, NULL, 0);
    PROBE(result, SYS_ppoll, fds, 0, &timeout, NULL, 0);
#ifdef SYS_ppoll_time64
    PROBE(result, SYS_ppoll_time64, fds, 1, timeout64, NULL, 0);
#endif
}

/* strace also cuts a note at 1024 characters, so these stay shorter. */
static void probe_long_polls(void)
{
    static struct pollfd fds[50];

    for (int i = 0; i < 50; i++)
        fds[i] = (struct pollfd){50 + i, (short)(1 << i % 16), i >= 14 ? 0x800 : 0};
    for (int count = 44; count <= 50; count++)
        PROBE(count - 14, SYS_poll, fds, count, 0);
}

static void probe_select(long result)
{
    static const uint64_t low[] = {0x19, 0}, high[] = {0, 0x3}, none[] = {0, 0};
    static const struct {
        const void *set;
        size_t size;
    } mask = {&signals, sizeof signals};
    const long call = SYS_select_in_registers;

    PROBE(result, call, DIRTY(66), low, high, low, &timeout);
    PROBE(result, call, 65, high, none, low, NULL);
    PROBE(result, call, 65, none, high, high, NULL);
    PROBE(result, call, 4, low, NULL, unreadable(), unreadable());
    PROBE(result, call, 65, at_page_end(low, sizeof *low), NULL, NULL, NULL);
    PROBE(result, call, 0, low, NULL, NULL, &timeout);
    PROBE(result, call, -1, low, NULL, NULL, NULL);
    PROBE(result, call, INT32_MAX, at_page_end(low, sizeof low), NULL, NULL, NULL);
    PROBE(result, SYS_pselect6, 5, low, NULL, NULL, &timeout, &mask);
    PROBE(result, SYS_pselect6, 5, NULL, low, NULL, NULL, unreadable());
#ifdef SYS__newselect
    PROBE(result, SYS_pselect6_time64, 5, low, NULL, NULL, timeout64, NULL);
    PROBE(result, SYS_select, ((const long[]){5, (long)low, 0, (long)none, (long)&timeout}));
    PROBE(result, SYS_select, unreadable());
#endif
}

static void probe_epoll_wait(long result)
{
    static const struct epoll_event events[] = {
        {EPOLLIN, {.u64 = 5}}, {EPOLLOUT | EPOLLET, {.u64 = -2ULL}}, {0, {0}}};

    PROBE(result, SYS_epoll_wait, 0, events, DIRTY(3), DIRTY(-1));
    PROBE(result, SYS_epoll_wait, 0, at_page_end(events, sizeof *events), 3, 0);
    PROBE(result, SYS_epoll_pwait, 0, events, 3, 10, &signals, sizeof signals);
    PROBE(result, SYS_epoll_pwait, 0, NULL, 3, 10, &signals, 4);
    PROBE(result, SYS_epoll_pwait2, 0, events, 3, timeout64, &signals, sizeof signals);
}

static void probe_epoll_setup(void)
{
    static struct epoll_event event = {.data.u64 = 0x1122334455667788};

    PROBE(0, SYS_epoll_create, DIRTY(-1));
    for (int bit = 0; bit < 32; bit++) {
        event.events = 1U << bit;
        PROBE(0, SYS_epoll_create1, DIRTY(1U << bit));
        PROBE(0, SYS_epoll_ctl, 0, EPOLL_CTL_ADD, 99, &event);
    }
    for (int operation = 0; operation < 5; operation++)
        PROBE(-EEXIST, SYS_epoll_ctl, 99, DIRTY(operation), 0, &event);
}

void probes(void)
{
    for (size_t i = 0; i < COUNT(results); i++) {
        probe_poll(results[i]);
        probe_select(results[i]);
        probe_epoll_wait(results[i]);
    }
    probe_long_polls();
    probe_epoll_setup();
}
