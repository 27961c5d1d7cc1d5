/* shuffle SEED EXECS: opens, copies, passes, inherits and closes descriptors at random, and appends
 * through them to the files 0.data to 7.data. At the end it prints what each is still open on.
 *
 * shuffle race: threads open, write and close files of their own, so they share the numbers. */
#include <fcntl.h>
#include <linux/close_range.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { FILES = 8, FIRST = 3, NUMBERS = 24, STEPS = 150, BEYOND = 1000 };

static unsigned state;

static int below(int bound)
{
    return rand_r(&state) % bound;
}

static int any_fd(void)
{
    return FIRST + below(NUMBERS);
}

static int open_data(int index, int flags)
{
    char name[32];

    snprintf(name, sizeof name, "%d.data", index);
    return open(name, O_WRONLY | O_CREAT | O_APPEND | flags, 0666);
}

/* The sender's copy is closed while the file is on its way. */
static void pass(int fd)
{
    union {
        struct cmsghdr header;
        char room[CMSG_SPACE(2 * sizeof(int))];
    } control = {.header = {.cmsg_len = CMSG_LEN(2 * sizeof(int)),
                            .cmsg_level = SOL_SOCKET,
                            .cmsg_type = SCM_RIGHTS}};
    struct msghdr message = {.msg_iov = &(struct iovec){(char[]){0}, 1},
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = sizeof control};
    int ends[2];

    if (fcntl(fd, F_GETFD) < 0 || socketpair(AF_UNIX, SOCK_DGRAM, 0, ends) != 0)
        return;
    memcpy(CMSG_DATA(&control.header), (int[]){fd, fd}, 2 * sizeof(int));
    if (sendmsg(ends[0], &message, 0) == 1 && close(fd) == 0)
        (void)recvmsg(ends[1], &message, below(2) ? MSG_CMSG_CLOEXEC : 0);
    close(ends[0]);
    close(ends[1]);
}

static void copy_or_close(int fd)
{
    switch (below(11)) {
    case 0:
        (void)!dup(fd); /* NOLINT(bugprone-unused-return-value) */
        break;
    case 1:
        dup2(fd, any_fd());
        break;
    case 2:
        dup3(fd, any_fd(), O_CLOEXEC);
        break;
    case 3:
        fcntl(fd, below(2) ? F_DUPFD : F_DUPFD_CLOEXEC, any_fd());
        break;
    case 4:
        fcntl(fd, F_SETFD, below(2));
        break;
    case 5:
        ioctl(fd, FIOCLEX);
        break;
    case 6:
        syscall(SYS_close_range, fd, fd + below(4), below(2) ? CLOSE_RANGE_CLOEXEC : 0);
        break;
    case 7:
        pass(fd);
        break;
    default:
        close(fd);
    }
}

static void take_steps(int count)
{
    static char text[100];

    while (count-- > 0) {
        int kind = below(6);
        if (kind == 0)
            open_data(below(FILES), below(2) ? O_CLOEXEC : 0);
        else if (kind == 1)
            (void)!write(any_fd(), text, (size_t)below(sizeof text));
        else if (kind == 2)
            (void)!writev(any_fd(), (struct iovec[]){{text, 3}, {text, 4}}, 2);
        else
            copy_or_close(any_fd());
    }
}

static void *in_thread(void *unused)
{
    if (below(2))
        unshare(CLONE_FILES);
    take_steps(STEPS / 5);
    return unused;
}

static void *race(void *index)
{
    for (int i = 0; i < 300; i++) {
        int fd = open_data((int)(long)index, 0);
        (void)!write(fd, "12345678", (size_t)index + 1);
        close(fd);
    }
    return NULL;
}

static void print_open_files(void)
{
    for (int fd = FIRST; fd < BEYOND; fd++) {
        char link[32], path[4096] = "";
        snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
        if (readlink(link, path, sizeof path - 1) > 0 && strstr(path, ".data"))
            puts(path);
    }
}

int main(int argc, char **argv)
{
    pthread_t threads[FILES];
    char seed[16], execs[24];

    if (argc == 2) {
        for (long i = 0; i < FILES; i++)
            pthread_create(&threads[i], NULL, race, (void *)i);
        for (long i = 0; i < FILES; i++)
            pthread_join(threads[i], NULL);
        return 0;
    }
    state = (unsigned)strtoul(argv[1], NULL, 10);
    take_steps(STEPS);
    if (fork() == 0) {
        take_steps(STEPS / 2);
        _exit(0);
    }
    wait(NULL);
    pthread_create(threads, NULL, in_thread, NULL);
    pthread_join(threads[0], NULL);
    take_steps(STEPS / 5);
    snprintf(seed, sizeof seed, "%u", state);
    snprintf(execs, sizeof execs, "%ld", strtol(argv[2], NULL, 10) - 1);
    if (execs[0] != '-')
        execl(argv[0], argv[0], seed, execs, NULL);
    print_open_files();
    return 0;
}
