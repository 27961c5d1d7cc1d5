/* Every signal is blocked, and those a tracer might borrow are already pending.
 * Mask, pending set and handlers must come through unchanged. */
#include "sys.h"

enum { EACH = 200, BORROWED = 4 };

static const int borrowed[BORROWED] = {SIGTRAP, SIGSYS, SIGILL, SIGSEGV};
static volatile sig_atomic_t delivered;

static void handler(int sig, siginfo_t *info, void *context)
{
    delivered++;
}

static uint64_t swap_mask(uint64_t mask)
{
    uint64_t old;
    CHECK(syscall(SYS_rt_sigprocmask, SIG_SETMASK, &mask, &old, sizeof mask) == 0);
    return old;
}

int main(void)
{
    const uint64_t all = ~(1ULL << (SIGKILL - 1) | 1ULL << (SIGSTOP - 1));

    swap_mask(all);
    for (int i = 0; i < BORROWED; i++) {
        on_signal(borrowed[i], handler, 0);
        CHECK(kill(getpid(), borrowed[i]) == 0);
    }
    pid_t pid = fork_child();
    markers(EACH);
    CHECK(swap_mask(all) == all && delivered == 0);
    if (pid == 0)
        _exit(0);
    wait_exit(pid, 0);
    swap_mask(0);
    CHECK(delivered == BORROWED);
    return expect(2 * EACH);
}
