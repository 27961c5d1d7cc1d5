/* Restarted calls. Under a steady stream of ignored signals, each kind of wait must still time out,
 * and not early. A handled signal must still give EINTR, or a restart, as SA_RESTART says. */
#include "sys.h"
#include <poll.h>
#include <sys/epoll.h>
#include <sys/socket.h>

enum { WAIT_MS = 60, PESTER_MS = 5 };

static int ends[2];

static long now_ms(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* Socket timeouts are rounded to ticks, either way. */
#define CHECK_WAITS(condition)                   \
    do {                                         \
        long start = now_ms();                   \
        CHECK(condition);                        \
        CHECK(now_ms() - start >= WAIT_MS - 10); \
        markers(1);                              \
    } while (0)

static void wait_through_ignored_signals(int epoll)
{
    struct timespec timeout = {0, WAIT_MS * 1000000L};
    struct timeval socket_timeout = {0, WAIT_MS * 1000L};
    struct epoll_event event;
    sigset_t none;
    char byte;

    sigemptyset(&none);
    CHECK(signal(SIGALRM, SIG_IGN) != SIG_ERR);
    pid_t self = getpid(), pest = fork_child();
    while (pest == 0) {
        kill(self, SIGALRM);
        kill(self, SIGURG);
        usleep(PESTER_MS * 1000);
    }
    CHECK(setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &socket_timeout, sizeof socket_timeout) ==
          0);
    CHECK_WAITS(epoll_wait(epoll, &event, 1, WAIT_MS) == 0);
    CHECK_WAITS(epoll_pwait(epoll, &event, 1, WAIT_MS, &none) == 0);
    CHECK_WAITS(sigtimedwait(&none, NULL, &timeout) == -1 && errno == EAGAIN);
    CHECK_WAITS(read(ends[0], &byte, 1) == -1 && errno == EAGAIN);
    CHECK_WAITS(nanosleep(&timeout, NULL) == 0);
    CHECK_WAITS(poll(NULL, 0, WAIT_MS) == 0);
    CHECK(kill(pest, SIGKILL) == 0);
    wait_killed(pest, SIGKILL);
}

static void feed(int sig, siginfo_t *info, void *context)
{
    CHECK(write(ends[1], "", 1) == 1);
}

static void wait_through_handlers(int epoll)
{
    struct epoll_event event;
    char byte;

    CHECK(pipe(ends) == 0);
    on_signal(SIGALRM, feed, SA_RESTART);
    set_timer(WAIT_MS * 1000L, 0);
    CHECK(read(ends[0], &byte, 1) == 1);

    set_timer(WAIT_MS * 1000L, WAIT_MS * 1000L);
    CHECK(epoll_wait(epoll, &event, 1, -1) == -1 && errno == EINTR);
    set_timer(0, 0);
}

int main(void)
{
    int epoll = epoll_create1(0);

    CHECK(epoll >= 0 && socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    wait_through_ignored_signals(epoll);
    wait_through_handlers(epoll);
    return expect(6);
}
