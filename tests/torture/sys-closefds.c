/* The descriptor table belongs to the program: it closes everything, reuses
 * every number below 1024 for a pipe that must stay empty, then forbids new
 * descriptors altogether and forks. */
#include "sys.h"
#include <sys/resource.h>

enum { EACH = 500, HIGHEST = 1023 };

static void close_everything(void)
{
    if (syscall(SYS_close_range, 0, ~0U, 0) != 0)
        for (int fd = 0; fd <= HIGHEST; fd++)
            close(fd);
}

static void child(void)
{
    int fds[2];
    char byte;

    close_everything();
    markers(EACH);
    CHECK(pipe2(fds, O_NONBLOCK) == 0 && fds[0] == 0 && fds[1] == 1);
    for (int fd = 2; fd <= HIGHEST; fd++)
        CHECK(dup(1) == fd);
    markers(EACH);

    CHECK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, 0}) == 0);
    pid_t pid = fork_child();
    markers(EACH);
    if (pid != 0) {
        wait_exit(pid, 0);
        CHECK(read(0, &byte, 1) == -1 && errno == EAGAIN);
    }
    _exit(0);
}

int main(void)
{
    markers(EACH);
    pid_t pid = fork_child();
    if (pid == 0)
        child();
    wait_exit(pid, 0);
    return expect(5 * EACH);
}
