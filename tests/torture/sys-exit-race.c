/* exit_group while other threads are in clone and fork. A creator that is killed never reports its
 * child, yet a forked child lives on and must not be left stopped. Each child makes its calls, then
 * writes a byte, so the bytes give the count. */
#include "sys.h"

enum { ROUNDS = 40, CREATORS = 2, EACH = 3 };

static int done[2];

static void *nothing(void *arg)
{
    return arg;
}

static void *make_threads(void *arg)
{
    for (;;)
        join_thread(start_thread(nothing, NULL));
    return arg;
}

static void *make_children(void *arg)
{
    for (;;) {
        pid_t pid = (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
        if (pid == 0) {
            markers(EACH);
            _exit(write(done[1], "", 1) != 1);
        }
        wait_exit(pid, 0);
    }
    return arg;
}

int main(void)
{
    long children = 0;
    char byte;

    CHECK(pipe(done) == 0);
    for (int round = 0; round < ROUNDS; round++) {
        pid_t pid = fork_child();
        if (pid == 0) {
            for (int i = 0; i < CREATORS; i++) {
                start_thread(make_threads, NULL);
                start_thread(make_children, NULL);
            }
            usleep(50 * round);
            _exit(7);
        }
        wait_exit(pid, 7);
    }
    close(done[1]);
    while (read(done[0], &byte, 1) == 1)
        children++;
    return expect(children * EACH);
}
