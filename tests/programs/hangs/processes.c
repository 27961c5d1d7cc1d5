/* Hangs between processes, and waits that must not notice a look. */
#include "scene.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <sys/wait.h>

enum { FLOOD_SIZE = 16 << 20 };

static int ends[2], others[2];
static char flood_bytes[FLOOD_SIZE];

static KEPT void flood(int fd)
{
    while (write(fd, flood_bytes, FLOOD_SIZE) > 0)
        continue;
}

static KEPT void await_byte(int fd)
{
    CHECK(read(fd, &(char){0}, 1) == 1);
}

static void flood_second(void)
{
    close(ends[0]);
    flood(ends[1]);
    NO_TAIL_CALL();
}

static void read_second(void)
{
    close(ends[0]);
    await_byte(ends[1]);
}

static void read_first(void)
{
    close(ends[1]);
    await_byte(ends[0]);
}

static void start_peer(void (*play)(void))
{
    start_child("helper", play);
    close(ends[1]);
}

/* Pipes. */

static void unread_pipe(void)
{
    CHECK(pipe(ends) == 0);
    start_peer(flood_second);
    wait(NULL);
}

static void tick(void)
{
    for (;;)
        usleep(50000);
}

static void unread_pipe_with_timer(void)
{
    start_thread("timer", tick);
    unread_pipe();
}

static void unclosed_pipe(void)
{
    CHECK(pipe(ends) == 0);
    await_byte(ends[0]);
}

static void self_pipe(void)
{
    CHECK(pipe(ends) == 0);
    fcntl(ends[1], F_SETFL, O_NONBLOCK);
    await_byte(ends[0]);
}

/* A healthy server: one thread reaps a helper, which another will give work to. */
static void idle_helper(void)
{
    CHECK(pipe(ends) == 0);
    start_child("helper", read_first);
    close(ends[0]);
    start_thread("timer", tick);
    wait(NULL);
}

static void echo(void)
{
    for (;;) {
        await_byte(ends[0]);
        CHECK(write(others[1], "", 1) == 1);
    }
}

/* Each is nearly always waiting for the other. */
static void ping_pong(void)
{
    CHECK(pipe(ends) == 0 && pipe(others) == 0);
    start_child("helper", echo);
    for (;;) {
        CHECK(write(ends[1], "", 1) == 1);
        await_byte(others[0]);
    }
}

static void polled_pipes(void)
{
    CHECK(pipe(ends) == 0 && pipe(others) == 0);
    start_child("helper", read_first);
    close(ends[0]);
    close(others[1]);
    poll((struct pollfd[]){{others[0], POLLIN}, {ends[1], 0}}, 2, -1);
}

/* Sockets. */

static void unix_full(void)
{
    CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    start_peer(flood_second);
    flood(ends[0]);
}

static void unix_empty(void)
{
    CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    start_peer(read_second);
    await_byte(ends[0]);
}

/* Leaves the connecting end in ends[0], and returns the listener. */
static int connect_to(struct sockaddr *address, socklen_t size)
{
    int listener = socket(address->sa_family, SOCK_STREAM, 0);

    ends[0] = socket(address->sa_family, SOCK_STREAM, 0);
    CHECK(bind(listener, address, size) == 0 && listen(listener, 1) == 0);
    CHECK(getsockname(listener, address, &size) == 0 && connect(ends[0], address, size) == 0);
    return listener;
}

static int connect_by_tcp(void)
{
    struct sockaddr_in address = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}};

    return connect_to((struct sockaddr *)&address, sizeof address);
}

static void tcp_full(void)
{
    ends[1] = accept(connect_by_tcp(), NULL, NULL);
    start_peer(flood_second);
    rest();
}

static void tcp_empty(void)
{
    ends[1] = accept(connect_by_tcp(), NULL, NULL);
    start_peer(read_second);
    await_byte(ends[0]);
}

static void ask(void)
{
    close(ends[1]);
    CHECK(write(ends[0], "hello", 5) == 5);
    await_byte(ends[0]);
}

static void leave_unaccepted(int listener)
{
    ends[1] = listener;
    start_child("helper", ask);
    close(ends[0]);
    rest();
}

static void tcp_unaccepted(void)
{
    leave_unaccepted(connect_by_tcp());
}

static void unix_unaccepted(void)
{
    struct sockaddr_un address = {AF_UNIX, "app.sock"};

    leave_unaccepted(connect_to((struct sockaddr *)&address, sizeof address));
}

/* File locks. */

static void lock_bytes(int command, short type, off_t start, off_t length)
{
    int fd = open("data", O_RDWR | O_CREAT, 0600);

    CHECK(fcntl(fd, command, &(struct flock){type, SEEK_SET, start, length}) == 0);
}

static void hold_other_bytes(void)
{
    lock_bytes(F_SETLKW, F_WRLCK, 100, 10);
    CHECK(write(ends[1], "", 1) == 1);
    rest();
}

static void want_bytes(void)
{
    lock_bytes(F_SETLKW, F_WRLCK, 5, 10);
}

static void fcntl_lock(void)
{
    CHECK(pipe(ends) == 0);
    start_child("bystander", hold_other_bytes);
    await_byte(ends[0]);
    lock_bytes(F_SETLKW, F_RDLCK, 0, 10);
    waitpid(start_child("helper", want_bytes), NULL, 0);
}

static void ofd_lock(void)
{
    lock_bytes(F_OFD_SETLKW, F_WRLCK, 0, 0);
    lock_bytes(F_OFD_SETLKW, F_RDLCK, 0, 0);
}

static void vforked(void)
{
    if (vfork() == 0) {                   /* NOLINT(clang-analyzer-security.insecureAPI.vfork) */
        prctl(PR_SET_PDEATHSIG, SIGKILL); /* NOLINT(clang-analyzer-unix.Vfork) */
        rest();
    }
}

/* Calls that a stop would disturb. Each says how it ended. */

static void report(const char *name, long result)
{
    dprintf(STDERR_FILENO, "%s %ld\n", name, result);
}

static KEPT void long_writev(void)
{
    report("writev", writev(ends[1], &(struct iovec){flood_bytes, FLOOD_SIZE}, 1));
}

static void long_receive(void)
{
    report("recv", recv(others[0], (char[2]){0}, 2, MSG_WAITALL));
}

static void epoll_input(int timeout)
{
    int set = epoll_create1(0);

    CHECK(epoll_ctl(set, EPOLL_CTL_ADD, STDIN_FILENO, &(struct epoll_event){EPOLLIN}) == 0);
    report("epoll_wait", epoll_wait(set, &(struct epoll_event){0}, 1, timeout));
}

static void timed_epoll(void)
{
    epoll_input(1000000);
}

static void endless_epoll(void)
{
    epoll_input(-1);
}

static void input_poll(void)
{
    report("poll", poll(&(struct pollfd){STDIN_FILENO, POLLIN}, 1, 1000000));
}

static void long_sleep(void)
{
    report("sleep", sleep(1000));
}

/* They all end once there is something on standard input. */
static void delicate(void)
{
    CHECK(pipe(ends) == 0 && socketpair(AF_UNIX, SOCK_STREAM, 0, others) == 0);
    CHECK(write(others[1], "", 1) == 1);
    start_thread("sleeper", long_sleep);

    pthread_t threads[] = {
        start_thread("writer", long_writev), start_thread("receiver", long_receive),
        start_thread("timed", timed_epoll), start_thread("endless", endless_epoll)};
    input_poll();
    CHECK(write(others[1], "", 1) == 1);
    for (ssize_t left = FLOOD_SIZE; left > 0;)
        left -= read(ends[0], flood_bytes, FLOOD_SIZE);
    for (size_t i = 0; i < sizeof threads / sizeof *threads; i++)
        pthread_join(threads[i], NULL);
}

static void drain(void)
{
    while (read(ends[0], flood_bytes, 4096) > 0)
        continue;
}

/* Exits if a write is ever short. */
static void streaming(void)
{
    CHECK(pipe(ends) == 0);
    start_child("helper", drain);
    for (;;)
        CHECK(writev(ends[1], &(struct iovec){flood_bytes, FLOOD_SIZE}, 1) == FLOOD_SIZE);
}

int main(int argc, char **argv)
{
    static const struct scene scenes[] = {
        {"unread-pipe", unread_pipe},
        {"unread-pipe-with-timer", unread_pipe_with_timer},
        {"unclosed-pipe", unclosed_pipe},
        {"self-pipe", self_pipe},
        {"idle-helper", idle_helper},
        {"ping-pong", ping_pong},
        {"polled-pipes", polled_pipes},
        {"unix-full", unix_full},
        {"unix-empty", unix_empty},
        {"unix-unaccepted", unix_unaccepted},
        {"tcp-full", tcp_full},
        {"tcp-empty", tcp_empty},
        {"tcp-unaccepted", tcp_unaccepted},
        {"fcntl", fcntl_lock},
        {"ofd", ofd_lock},
        {"vfork", vforked},
        {"delicate", delicate},
        {"streaming", streaming},
        {0},
    };

    return play_scene(scenes, argv[1]);
}
