/* Signals that the program ignores come during waits whose code is hot. None ends early, fails or
 * is cut short. */
#include "../../torture/sys.h"
#include <sys/epoll.h>

enum { WARM_UP = 60, WAIT_MS = 60, BIG = 1 << 20 };

static _Atomic int stopping;
static char big[BIG];

static void *pester(void *main_thread)
{
    for (int i = 0; !stopping; i++) {
        CHECK(i % 2 ? kill(getpid(), SIGWINCH) == 0
                    : pthread_kill(*(pthread_t *)main_thread, SIGWINCH) == 0);
        usleep(3000);
    }
    return NULL;
}

static void *drain_slowly(void *fd)
{
    static char bytes[BIG / 16];

    while (read(*(int *)fd, bytes, sizeof bytes) > 0)
        usleep(2000);
    return NULL;
}

static long now_ms(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static void wait_each_way(int epoll, int fd, int ms, int size)
{
    struct epoll_event event;
    long start = now_ms();

    CHECK(epoll_wait(epoll, &event, 1, ms) == 0);
    CHECK(usleep(ms * 1000) == 0);
    CHECK(now_ms() - start >= 2L * ms);
    CHECK(write(fd, big, size) == size);
    markers(1);
}

int main(void)
{
    pthread_t self = pthread_self();
    int epoll = epoll_create1(0), fds[2];

    CHECK(pipe(fds) == 0);
    start_thread(drain_slowly, &fds[0]);
    for (int i = 0; i < WARM_UP; i++)
        wait_each_way(epoll, fds[1], 0, 1);

    pthread_t pest = start_thread(pester, &self);
    wait_each_way(epoll, fds[1], WAIT_MS, BIG);
    stopping = 1;
    join_thread(pest);
    return expect(WARM_UP + 1);
}
