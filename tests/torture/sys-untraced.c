/* CLONE_UNTRACED: the kernel does not attach the child unless the tracer clears
 * the flag. An unattached child still inherits any seccomp filter, and calls
 * that the filter hands to a tracer then fail with ENOSYS. */
#include "sys.h"
#include <sched.h>

enum { EACH = 20, STACK = 16 * PAGE };

static int child(void *arg)
{
    markers(EACH);
    return 0;
}

int main(void)
{
    markers(EACH);
    pid_t pid = clone(child, map_guarded(STACK) + STACK, CLONE_UNTRACED | SIGCHLD, NULL);
    CHECK(pid > 0);
    wait_exit(pid, 0);
    return expect(2 * EACH);
}
