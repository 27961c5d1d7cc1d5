/* Changes its mask while the signals that the agent can cause stay blocked. */
#include "../../torture/sys.h"

enum { ROUNDS = 300 };

int main(void)
{
    sigset_t mask, one;

    sigfillset(&mask);
    sigemptyset(&one);
    sigaddset(&one, SIGUSR1);
    CHECK(sigprocmask(SIG_SETMASK, &mask, NULL) == 0);
    for (int round = 0; round < ROUNDS; round++) {
        stack_t stack;

        CHECK(sigprocmask(round % 2 ? SIG_BLOCK : SIG_UNBLOCK, &one, NULL) == 0);
        markers(1);
        CHECK(sigaltstack(NULL, &stack) == 0); /* which always stops */
        CHECK(sigprocmask(SIG_BLOCK, NULL, &mask) == 0);
        CHECK(sigismember(&mask, SIGUSR1) == round % 2 && sigismember(&mask, SIGSYS));
    }
    return expect(ROUNDS);
}
