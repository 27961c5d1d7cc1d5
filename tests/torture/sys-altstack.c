/* sigaltstack: handlers make marker calls on a small guarded alternate stack,
 * also after the normal stack has overflowed. The setting must stay the
 * program's own. */
#include "sys.h"
#include <setjmp.h>
#include <sys/auxv.h>

enum { ROUNDS = 20, EACH = 5 };

static stack_t alt;
static sigjmp_buf recover;
static volatile sig_atomic_t handled;

static void handler(int sig, siginfo_t *info, void *context)
{
    char here;

    CHECK((uintptr_t)&here - (uintptr_t)alt.ss_sp < alt.ss_size);
    markers(EACH);
    handled++;
    if (sig == SIGSEGV)
        siglongjmp(recover, 1);
}

static int overflow(int depth)
{
    volatile char frame[256] = {0};
    return depth < 1000000 ? overflow(depth + 1) + frame[depth % 256] : 0;
}

static void *run(void *arg)
{
    stack_t seen;

    CHECK(sigaltstack(&alt, &seen) == 0 && seen.ss_flags == SS_DISABLE);
    for (volatile int i = 0; i < ROUNDS; i++) {
        raise(SIGUSR1);
        if (sigsetjmp(recover, 1) == 0)
            overflow(0);
    }
    CHECK(sigaltstack(NULL, &seen) == 0 && seen.ss_sp == alt.ss_sp && seen.ss_flags == 0);
    return arg;
}

int main(void)
{
    pthread_attr_t attr;
    pthread_t thread;

    alt.ss_size = (getauxval(AT_MINSIGSTKSZ) / PAGE + 2) * PAGE;
    alt.ss_sp = map_guarded(alt.ss_size);
    on_signal(SIGUSR1, handler, SA_ONSTACK);
    on_signal(SIGSEGV, handler, SA_ONSTACK);
    pthread_attr_init(&attr);
    pthread_attr_setstacksize(&attr, 32 * PAGE);
    CHECK(pthread_create(&thread, &attr, run, NULL) == 0);
    join_thread(thread);
    CHECK(handled == 2 * ROUNDS);
    return expect(2 * ROUNDS * EACH);
}
