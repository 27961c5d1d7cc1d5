/* Calls mark with SIGTRAP handled but blocked. A breakpoint hit in that state
 * makes the kernel unblock the signal and reset its handler to the default. */
#include "lib.h"

enum { CALLS = 50 };

static volatile sig_atomic_t traps;

static void on_trap(int sig, siginfo_t *info, void *context)
{
    traps++;
}

int main(void)
{
    sigset_t all, original, seen;

    on_signal(SIGTRAP, on_trap, 0);
    sigfillset(&all);
    CHECK(sigprocmask(SIG_SETMASK, &all, &original) == 0);
    marks(CALLS);
    CHECK(sigprocmask(SIG_SETMASK, &original, &seen) == 0);
    CHECK(sigismember(&seen, SIGTRAP));
    CHECK(raise(SIGTRAP) == 0 && traps == 1);
    return expect_counted(CALLS);
}
