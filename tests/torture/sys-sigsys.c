/* The program's own SIGSYS handler emulates a call that its own filter traps,
 * and makes the marker call while SIGSYS is blocked. Another rule asks for a
 * tracer, which must keep meaning ENOSYS as it does with no tracer. */
#include "sys.h"
#include "filter.h"

enum { ROUNDS = 100, EMULATED = 4242, COOKIE = 77 };

static void on_sigsys(int sig, siginfo_t *info, void *context)
{
    CHECK(info->si_syscall == SYS_getpgid && info->si_errno == COOKIE);
    CHECK(info->si_call_addr == (void *)CONTEXT_PC(context));
    markers(1);
    CONTEXT_RESULT(context) = EMULATED + CONTEXT_ARGUMENT(context);
}

int main(void)
{
    on_signal(SIGSYS, on_sigsys, 0);
    INSTALL_FILTER(WHEN(SYS_getpgid, SECCOMP_RET_TRAP | COOKIE),
                   WHEN(SYS_getsid, SECCOMP_RET_TRACE), OTHERWISE(SECCOMP_RET_ALLOW));
    for (int i = 0; i < ROUNDS; i++) {
        CHECK(getpgid(i) == EMULATED + i);
        markers(1);
    }
    CHECK(getsid(0) == -1 && errno == ENOSYS);
    return expect(2 * ROUNDS);
}
