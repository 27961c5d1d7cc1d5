/* Makes the same calls at each run, for comparing the effects of options. */
#include "../torture/check.h"

#include <linux/netlink.h>
#include <netinet/in.h>
#include <poll.h>
#include <sched.h>
#include <sys/eventfd.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/un.h>

/* These may be made to fail, so their results are not checked. */
static void files(void)
{
    char text[40] = "";
    struct iovec parts[] = {{text, 3}, {text + 3, 20}};
    struct stat status;

    (void)!chdir("/nonexistent");
    int input = open("/etc/passwd", O_RDONLY), output = open("/dev/null", O_WRONLY);
    fstat(input, &status);
    (void)!read(input, text, sizeof text);
    (void)!readv(input, parts, 2);
    poll(&(struct pollfd){input, POLLIN, 0}, 1, 0);
    (void)!writev(output, parts, 2);
    for (int i = 0; i < 6; i++)
        (void)!write(output, "a\1\377\n", 4);
    (void)!write(99, "abc", 3);
    dup2(output, 9);
    signal(SIGUSR1, SIG_IGN);
    signal(SIGUSR2, SIG_IGN);
    kill(getpid(), SIGUSR1);
    kill(getpid(), SIGUSR2);
}

static void messages(void)
{
    static char large[70000] = "large";
    char text[] = "one two three";
    struct iovec parts[] = {{text, 4}, {text + 4, 9}};
    struct mmsghdr batch[] = {{.msg_hdr = {.msg_iov = parts, .msg_iovlen = 2}},
                              {.msg_hdr = {.msg_iov = parts, .msg_iovlen = 1}}};
    int ends[2];

    CHECK(socketpair(AF_UNIX, SOCK_DGRAM, 0, ends) == 0);
    CHECK(sendmmsg(ends[0], batch, 2, 0) == 2 && recvmmsg(ends[1], batch, 2, 0, NULL) == 2);
    CHECK(send(ends[0], text, 5, 0) == 5 && recvmsg(ends[1], &batch[0].msg_hdr, 0) == 5);
    CHECK(sendmsg(ends[0], &batch[0].msg_hdr, 0) == 13 && recv(ends[1], text, 7, 0) == 7);
    CHECK(write(ends[0], large, sizeof large) == sizeof large);
}

static int show(int fd)
{
    CHECK(fd >= 0 && fchdir(fd) != 0);
    return fd;
}

static void show_connection(int type, struct sockaddr *address, socklen_t length)
{
    int server = show(socket(address->sa_family, type, 0));
    int client = socket(address->sa_family, type, 0);

    CHECK(bind(server, address, length) == 0 && getsockname(server, address, &length) == 0);
    CHECK(type == SOCK_DGRAM || listen(server, 1) == 0);
    show(server);
    CHECK(connect(client, address, length) == 0);

    int accepted = type == SOCK_DGRAM ? server : show(accept(server, NULL, NULL));
    close(show(client));
    close(show(accepted));
    close(server);
}

static void descriptors(void)
{
    struct sockaddr_un named = {AF_UNIX, "so\"ck>et"}, abstract = {.sun_family = AF_UNIX};
    sigset_t signals;

    for (int type = SOCK_STREAM; type <= SOCK_DGRAM; type++) {
        struct sockaddr_in inet = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {0}};
        show_connection(type, (struct sockaddr *)&inet, sizeof inet);
        show_connection(type, (struct sockaddr *)&named, sizeof named);
        CHECK(unlink(named.sun_path) == 0);
        snprintf(abstract.sun_path + 1, sizeof abstract.sun_path - 1, "sampler-%d", getpid());
        show_connection(type, (struct sockaddr *)&abstract, sizeof abstract);
    }

    int netlink = show(socket(AF_NETLINK, SOCK_RAW, NETLINK_ROUTE));
    CHECK(bind(netlink, (struct sockaddr *)&(struct sockaddr_nl){.nl_family = AF_NETLINK},
               sizeof(struct sockaddr_nl)) == 0);
    show(netlink);

    sigemptyset(&signals);
    sigaddset(&signals, SIGUSR1);
    show(signalfd(-1, &signals, 0));
    show(eventfd(26, EFD_SEMAPHORE));
    show((int)syscall(SYS_pidfd_open, getpid(), 0));
    show(open("/dev/null", O_RDONLY));
    show(open("/dev/ptmx", O_RDONLY | O_NOCTTY));
    show(memfd_create("memory", 0));
}

static void in_child(void (*run)(void))
{
    pid_t child = fork();
    int status;

    if (child == 0) {
        run();
        _exit(0);
    }
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

static void ask_for_ids(void)
{
    CHECK(kill(getppid(), 0) == 0 && getpgid(0) == 1 && getsid(0) == 1 && gettid() == 2);
    CHECK(setpgid(0, 0) == 0 && kill(-2, 0) == 0 && kill(77, 0) != 0);
}

static void lead_namespace(void)
{
    CHECK(setsid() == 1);
    in_child(ask_for_ids);
}

static void namespaces(void)
{
    CHECK(unshare(CLONE_NEWUSER | CLONE_NEWUTS | CLONE_NEWPID) == 0);
    in_child(lead_namespace);
}

static void *exec_soon(void *unused)
{
    usleep(100000);
    execl(SELF, "sampler", "files", NULL);
    return unused;
}

static void exec_from_thread(void)
{
    pthread_t thread;

    CHECK(pthread_create(&thread, NULL, exec_soon, NULL) == 0);
    sleep(60);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } samples[] = {{"files", files},
                   {"messages", messages},
                   {"descriptors", descriptors},
                   {"namespaces", namespaces},
                   {"exec-from-thread", exec_from_thread}};

    for (size_t i = 0; argc == 2 && i < sizeof samples / sizeof *samples; i++) {
        if (strcmp(argv[1], samples[i].name) == 0) {
            samples[i].run();
            return 0;
        }
    }
    return 2;
}
