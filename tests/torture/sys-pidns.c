/* A pid namespace: the ids that the program sees are not the tracer's, and when its init exits the
 * kernel kills everything else in it. Without the right to make one, it is an ordinary tree. */
#include "sys.h"
#include <sched.h>

enum { EACH = 20 };

static void *in_thread(void *arg)
{
    markers(EACH);
    return arg;
}

static void be_init(int isolated)
{
    int ready[2];
    char byte;

    CHECK((getpid() == 1) == isolated && pipe(ready) == 0);
    join_thread(start_thread(in_thread, NULL));
    if (fork_child() == 0) {
        markers(EACH);
        CHECK(write(ready[1], "", 1) == 1);
        for (;;)
            pause();
    }
    CHECK(read(ready[0], &byte, 1) == 1);
    _exit(6);
}

int main(void)
{
    int isolated = unshare(CLONE_NEWPID) == 0 || unshare(CLONE_NEWUSER | CLONE_NEWPID) == 0;
    pid_t pid = fork_child();

    if (pid == 0)
        be_init(isolated);
    wait_exit(pid, 6);
    return expect(2L * EACH);
}
