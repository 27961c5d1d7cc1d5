/* Large blocking writes, which a signal that the program ignores must not change. */
#include "calls/scene.h"
#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/uio.h>

enum { SIZE = 1 << 20, WARM_UP = 60, ROUNDS = 10 };

static char bytes[SIZE];
static int ends[2];

static void write_each_way(ssize_t size)
{
    struct iovec halves[] = {{bytes, size / 2}, {bytes, size / 2}};

    CHECK(write(ends[0], bytes, size) == size);
    CHECK(writev(ends[0], halves, 2) == size);
    CHECK(send(ends[0], bytes, size, 0) == size);
    CHECK(sendmsg(ends[0], &(struct msghdr){.msg_iov = halves, .msg_iovlen = 2}, 0) == size);
}

static void *drain_slowly(void *unused)
{
    static char received[SIZE / 8];

    while (read(ends[1], received, sizeof received) > 0)
        usleep(200);
    return unused;
}

/* The signal wakes the main thread, but a change of mask has this one look for it too. */
static void *send_and_take(void *unused)
{
    sigset_t winch;

    CHECK(sigemptyset(&winch) == 0 && sigaddset(&winch, SIGWINCH) == 0);
    for (;;) {
        CHECK(pthread_sigmask(SIG_BLOCK, &winch, NULL) == 0 && kill(getpid(), SIGWINCH) == 0);
        CHECK(pthread_sigmask(SIG_UNBLOCK, &winch, NULL) == 0);
        usleep(500);
    }
    return unused;
}

static void signal_is_taken(void)
{
    CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    start_thread(drain_slowly, NULL);
    for (int i = 0; i < WARM_UP; i++)
        write_each_way(2);
    start_thread(send_and_take, NULL);
    for (int i = 0; i < ROUNDS; i++)
        write_each_way(SIZE);
}

static void connect_ends(void)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int listener = socket(AF_INET, SOCK_STREAM, 0), room = PAGE;
    socklen_t size = sizeof address;

    ends[0] = socket(AF_INET, SOCK_STREAM, 0);
    CHECK(setsockopt(ends[0], SOL_SOCKET, SO_SNDBUF, &room, sizeof room) == 0);
    CHECK(setsockopt(listener, SOL_SOCKET, SO_RCVBUF, &room, sizeof room) == 0);
    CHECK(bind(listener, &address, size) == 0 && listen(listener, 1) == 0);
    CHECK(getsockname(listener, &address, &size) == 0 && connect(ends[0], &address, size) == 0);
    CHECK((ends[1] = accept(listener, NULL, NULL)) >= 0);
}

/* The program must hear of the reset, and not die of SIGPIPE. */
static void connection_is_reset(void)
{
    pid_t self = getpid();

    connect_ends();
    if (fork_child() == 0) {
        CHECK(read(ends[1], bytes, 1) == 1 && usleep(300000) == 0);
        CHECK(kill(self, SIGWINCH) == 0 && usleep(100000) == 0);
        _exit(0);
    }
    CHECK(close(ends[1]) == 0);
    while (write(ends[0], bytes, SIZE) > 0)
        continue;
    CHECK(errno == ECONNRESET);
}

int main(int argc, char **argv)
{
    static const struct scene scenes[] = {
        {"taken", signal_is_taken}, {"reset", connection_is_reset}, {NULL, NULL}};

    return play(scenes, argc, argv);
}
