/* exec from a non-leader thread, repeatedly: the caller takes over the leader's
 * id while the leader and its siblings vanish in the middle of system calls. */
#include "sys.h"

enum { GENERATIONS = 10, EACH = 10 };

static int generation;

static void *busy(void *arg)
{
    for (;;)
        usleep(50);
    return arg;
}

static void *exec_self(void *arg)
{
    char next[16], pid[16];

    snprintf(next, sizeof next, "%d", generation + 1);
    snprintf(pid, sizeof pid, "%d", getpid());
    markers(EACH);
    CHECK(execl(SELF, "sys-exec-thread", next, pid, (char *)NULL) != -1);
    return arg;
}

int main(int argc, char **argv)
{
    if (argc > 2) {
        generation = (int)strtol(argv[1], NULL, 10);
        CHECK(syscall(SYS_gettid) == (int)strtol(argv[2], NULL, 10));
    }
    markers(EACH);
    if (generation == GENERATIONS)
        return expect((2 * GENERATIONS + 1) * EACH);

    start_thread(busy, NULL);
    start_thread(busy, NULL);
    join_thread(start_thread(exec_self, NULL));
    return 1;
}
