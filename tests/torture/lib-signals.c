/* Timer signals land on a thread that is stepping past breakpoints, and their handler calls mark
 * too. No call may be counted twice, and no handler may find itself outside the program's code. */
#include "lib.h"

enum { CALLS = 1500, INTERVAL_US = 200, MAX_HANDLED = 500 };

static volatile long handled;

static void on_timer(int sig, siginfo_t *info, void *context)
{
    Dl_info where;

    CHECK(dladdr((void *)CONTEXT_PC(context), &where));
    CHECK(mark(0) == MARK_OF(0));
    if (++handled < MAX_HANDLED)
        set_timer(INTERVAL_US, 0);
}

int main(void)
{
    sigset_t timer;

    on_signal(SIGALRM, on_timer, 0);
    set_timer(INTERVAL_US, 0);
    marks(CALLS);
    sigemptyset(&timer);
    sigaddset(&timer, SIGALRM);
    sigprocmask(SIG_BLOCK, &timer, NULL);
    return expect_counted(CALLS + handled);
}
