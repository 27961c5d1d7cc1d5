/* Forbids itself the time stamp counter, which a thread and a child inherit. Reading it would
 * fault, and so reset the action for SIGSEGV, which is ignored. */
#include "../../torture/sys.h"

enum { EACH = 200 };

static void *work(void *argument)
{
    markers(EACH);
    CHECK(signal(SIGSEGV, SIG_IGN) == SIG_IGN);
    return argument;
}

int main(void)
{
    signal(SIGSEGV, SIG_IGN);
    work(NULL);
    CHECK(prctl(PR_SET_TSC, PR_TSC_SIGSEGV) == 0);
    join_thread(start_thread(work, NULL));

    pid_t child = fork_child();
    if (child == 0)
        _exit(work(NULL) != NULL);
    wait_exit(child, 0);
    return expect(3 * EACH);
}
