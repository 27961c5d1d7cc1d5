/* blocker KIND: prints "ready", blocks in one call, and prints how the call ended. A byte on
 * standard input, or for some kinds on a socket that is fed from it, lets the call succeed. */
#include "../torture/check.h"
#include <sys/epoll.h>
#include <sys/socket.h>

enum { LONG_SECONDS = 60, BIG_WRITE = 1 << 20 };

static int ends[2];

static long in_epoll(void)
{
    struct epoll_event event = {.events = EPOLLIN};
    int epoll = epoll_create1(0);

    CHECK(epoll_ctl(epoll, EPOLL_CTL_ADD, STDIN_FILENO, &event) == 0);
    return epoll_wait(epoll, &event, 1, LONG_SECONDS * 1000);
}

static long in_sigtimedwait(void)
{
    sigset_t none;

    sigemptyset(&none);
    return sigtimedwait(&none, NULL, &(struct timespec){1, 0});
}

static void *feed_socket(void *arg)
{
    char byte;

    CHECK(read(STDIN_FILENO, &byte, 1) == 1 && write(ends[1], &byte, 1) == 1);
    return arg;
}

static long in_recv(void)
{
    struct timeval timeout = {LONG_SECONDS, 0};
    char byte;

    CHECK(setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout) == 0);
    start_thread(feed_socket, NULL);
    return recv(ends[0], &byte, 1, 0);
}

static void *drain_socket(void *arg)
{
    static char bytes[BIG_WRITE];

    CHECK(read(STDIN_FILENO, bytes, 1) == 1);
    while (read(ends[1], bytes, sizeof bytes) > 0)
        continue;
    return arg;
}

/* It waits for a first byte, so that the write can begin under a tracer. */
static long in_write(void)
{
    static char bytes[BIG_WRITE];

    CHECK(read(STDIN_FILENO, bytes, 1) == 1);
    start_thread(drain_socket, NULL);
    return write(ends[0], bytes, sizeof bytes);
}

static long in_vfork(void)
{
    char byte;

    CHECK(read(STDIN_FILENO, &byte, 1) == 1);
    pid_t pid = vfork();
    if (pid == 0)
        _exit(read(STDIN_FILENO, &byte, 1) != 1);
    wait_exit(pid, 0);
    return 0;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        long (*block)(void);
    } kinds[] = {{"epoll", in_epoll},
                 {"sigtimedwait", in_sigtimedwait},
                 {"recv", in_recv},
                 {"write", in_write},
                 {"vfork", in_vfork}};

    CHECK(argc == 2 && socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        if (strcmp(argv[1], kinds[i].name) != 0)
            continue;
        dprintf(STDOUT_FILENO, "ready %d\n", getpid());
        long result = kinds[i].block();
        printf("result %ld%s%s\n", result, result < 0 ? " " : "",
               result < 0 ? strerrorname_np(errno) : "");
        return 0;
    }
    return 1;
}
