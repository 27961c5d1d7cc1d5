/* Spurious EINTR. An ignored signal (here SIGCHLD) is normally dropped when
 * sent, but is queued for a ptraced task, and wakes calls that the kernel never
 * restarts: epoll_wait and sigtimedwait. The tracer has to restart them. */
#include "sys.h"
#include <sys/epoll.h>

enum { EACH = 10, CHILD_MS = 20, WAIT_MS = 80 };

static pid_t short_lived_child(void)
{
    pid_t pid = fork_child();
    if (pid == 0) {
        markers(EACH);
        usleep(CHILD_MS * 1000);
        _exit(0);
    }
    return pid;
}

int main(void)
{
    struct timespec timeout = {0, WAIT_MS * 1000000L};
    struct epoll_event event;
    sigset_t never_sent;
    int epoll = epoll_create1(0);

    CHECK(epoll >= 0);
    pid_t pid = short_lived_child();
    CHECK(epoll_wait(epoll, &event, 1, WAIT_MS) == 0);
    wait_exit(pid, 0);

    sigemptyset(&never_sent);
    sigaddset(&never_sent, SIGUSR1);
    sigprocmask(SIG_BLOCK, &never_sent, NULL);
    pid = short_lived_child();
    CHECK(sigtimedwait(&never_sent, NULL, &timeout) == -1 && errno == EAGAIN);
    wait_exit(pid, 0);
    return expect(2 * EACH);
}
