/* One thread puts a filter on all of them. Another, which was running freely under the tracer's
 * filter, must have its denied calls seen from then on. */
#include "filter.h"
#include "sys.h"

enum { DENIED = 30 };

static _Atomic int started, filtered;

static void *victim(void *arg)
{
    started = 1;
    while (!filtered)
        continue;
    for (int i = 0; i < DENIED; i++)
        CHECK(raw_marker() == -EPERM);
    return arg;
}

int main(void)
{
    struct sock_filter code[] = {LOAD_NUMBER, WHEN(SYS_getppid, SECCOMP_RET_ERRNO | EPERM),
                                 OTHERWISE(SECCOMP_RET_ALLOW)};
    struct sock_fprog program = {sizeof code / sizeof *code, code};
    pthread_t thread = start_thread(victim, NULL);

    while (!started)
        usleep(100);
    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    CHECK(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC, &program) == 0);
    filtered = 1;
    join_thread(thread);
    return expect(DENIED);
}
