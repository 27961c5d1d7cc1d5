/* Hot calls are given pointers to nothing. That is an EFAULT and no more, whether SIGSEGV is
 * caught, blocked or ignored. */
#include "../../torture/sys.h"

enum { EACH = 100 };

static void handler(int sig, siginfo_t *info, void *context)
{
    CHECK(!"a signal");
}

static void misuse(char *edge)
{
    for (int i = 0; i < EACH; i++) {
        CHECK(access(edge, F_OK) == -1 && errno == EFAULT);
        CHECK(access(edge - 3, F_OK) == -1 && errno == EFAULT);
        CHECK(access("/", F_OK) == 0);
        CHECK(syscall(SYS_rt_sigprocmask, SIG_BLOCK, edge, NULL, 8) == -1 && errno == EFAULT);
        markers(1);
    }
}

int main(void)
{
    char *edge = map_guarded(PAGE) + PAGE;
    struct sigaction action;
    sigset_t set, former;

    memset(edge - PAGE, 'x', PAGE);
    on_signal(SIGSEGV, handler, 0);
    misuse(edge);

    sigemptyset(&set);
    sigaddset(&set, SIGSEGV);
    sigprocmask(SIG_BLOCK, &set, NULL);
    misuse(edge);
    CHECK(sigprocmask(SIG_UNBLOCK, &set, &former) == 0 && sigismember(&former, SIGSEGV));
    CHECK(sigaction(SIGSEGV, NULL, &action) == 0 && action.sa_sigaction == handler);

    signal(SIGSEGV, SIG_IGN);
    misuse(edge);
    CHECK(signal(SIGSEGV, SIG_DFL) == SIG_IGN);
    return expect(3 * EACH);
}
