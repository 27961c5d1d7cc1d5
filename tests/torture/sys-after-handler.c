/* An ignored signal arrives just as a handler returns to the call that it interrupted. That call
 * has had its result, and must not be taken for one that the ignored signal woke. */
#include "sys.h"
#include <sys/epoll.h>
#include <sys/socket.h>

enum { DELAY_US = 50000, SIZE = 1 << 20 };

static volatile sig_atomic_t handled;

static void leave_signal_pending(int sig)
{
    CHECK(raise(SIGURG) == 0);
    handled++;
}

/* Under load, the timer can fire before the call has begun. Then the next one interrupts it. */
#define CHECK_INTERRUPTED(condition)       \
    do {                                   \
        handled = 0;                       \
        set_timer(DELAY_US, DELAY_US);     \
        CHECK((condition) && handled > 0); \
        set_timer(0, 0);                   \
        markers(1);                        \
    } while (0)

int main(void)
{
    static char bytes[SIZE];
    struct sigaction action = {.sa_handler = leave_signal_pending};
    struct epoll_event event;
    int epoll = epoll_create1(0), ends[2];

    CHECK(epoll >= 0 && socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    sigaddset(&action.sa_mask, SIGURG);
    CHECK(sigaction(SIGALRM, &action, NULL) == 0);
    CHECK_INTERRUPTED(epoll_wait(epoll, &event, 1, -1) == -1 && errno == EINTR);
    CHECK_INTERRUPTED((size_t)write(ends[0], bytes, SIZE) < SIZE);
    return expect(2);
}
