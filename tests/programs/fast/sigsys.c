/* Threads block SIGSYS, and make calls from code that cannot be patched. The signal is pending, is
 * then given a handler, and is then ignored. Mask, action and pending signal all stay as set. */
#include "../../torture/sys.h"

enum { EACH = 200, PHASES = 3 };

static pthread_barrier_t phase;
static long (*generated)(void);

static void handler(int sig, siginfo_t *info, void *context)
{
}

static void *work(void *is_pending)
{
    sigset_t set;

    if (is_pending)
        CHECK(pthread_kill(pthread_self(), SIGSYS) == 0);
    for (int round = 0; round < PHASES; round++) {
        for (int i = 0; i < EACH; i++)
            CHECK(generated() >= 0);
        CHECK(pthread_sigmask(SIG_BLOCK, NULL, &set) == 0 && sigismember(&set, SIGSYS));
        CHECK(sigpending(&set) == 0);
        CHECK(round > 0 || sigismember(&set, SIGSYS) == (is_pending != NULL));
        pthread_barrier_wait(&phase);
    }
    return NULL;
}

int main(void)
{
    static const unsigned char code[] = {0xb8, SYS_getppid, 0, 0, 0, 0x0f, 0x05, 0xc3};
    char *page = map_guarded(PAGE);
    struct sigaction action;
    sigset_t set;

    memcpy(page, code, sizeof code);
    CHECK(mprotect(page, PAGE, PROT_READ | PROT_EXEC) == 0);
    generated = (long (*)(void))page;
    sigemptyset(&set);
    sigaddset(&set, SIGSYS);
    sigprocmask(SIG_BLOCK, &set, NULL);
    pthread_barrier_init(&phase, NULL, 3);

    pthread_t threads[] = {start_thread(work, NULL), start_thread(work, page)};
    pthread_barrier_wait(&phase);
    on_signal(SIGSYS, handler, 0);
    pthread_barrier_wait(&phase);
    CHECK(sigaction(SIGSYS, &(struct sigaction){.sa_handler = SIG_IGN}, &action) == 0);
    CHECK(action.sa_sigaction == handler);
    pthread_barrier_wait(&phase);
    join_thread(threads[0]);
    join_thread(threads[1]);
    CHECK(signal(SIGSYS, SIG_DFL) == SIG_IGN);
    return expect(2 * PHASES * EACH);
}
