/* Children of every kind inherit the breakpoints: forked, vforked, and forked from inside mark. */
#include "lib.h"

enum { EACH = 10, FORK_HERE = -1 };

static pid_t inner_child = -1;

static long maybe_fork(long x)
{
    if (x == FORK_HERE)
        inner_child = fork_child();
    return 0;
}

int main(void)
{
    marks(EACH);
    pid_t pid = fork_child();
    if (pid == 0) {
        marks(EACH);
        _exit(0);
    }
    wait_exit(pid, 0);

    pid = vfork();
    if (pid == 0) {
        marks(EACH);
        execlp("true", "true", (char *)NULL);
        _exit(1);
    }
    wait_exit(pid, 0);

    probe_set_hook(maybe_fork);
    CHECK(mark(FORK_HERE) == MARK_OF(FORK_HERE));
    marks(EACH);
    if (inner_child == 0)
        _exit(0);
    wait_exit(inner_child, 0);
    return expect(5L * EACH + 1);
}
