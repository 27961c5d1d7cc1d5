/* Some threads take SIGTRAPs of the program's own while others, which block it, meet breakpoints.
 * Prints how often it called t_leaf. With a second argument, it goes on until a line of input. */
#include "scene.h"

enum { BLOCKERS = 2, RAISERS = 3, RAISES = 60 };

static _Atomic long calls, handled, raised;
static _Atomic int stopping, lingering;

TRACED void t_leaf(void)
{
    calls++;
}

static void on_trap(int signal, siginfo_t *info, void *context)
{
    t_leaf();
    handled++;
}

static void *call_while_blocking(void *unused)
{
    sigset_t trap;

    sigemptyset(&trap);
    sigaddset(&trap, SIGTRAP);
    pthread_sigmask(SIG_BLOCK, &trap, NULL);
    while (!stopping)
        t_leaf();
    pthread_sigmask(SIG_BLOCK, NULL, &trap);
    CHECK(sigismember(&trap, SIGTRAP));
    return NULL;
}

static void *raise_traps(void *unused)
{
    for (int i = 0; i < RAISES || lingering; i++, raised++) {
        raise(SIGTRAP);
        t_leaf();
    }
    return NULL;
}

static void *set_actions(void *unused)
{
    struct sigaction old;

    for (int i = 0; i < RAISES; i++) {
        t_leaf();
        CHECK(sigaction(SIGTRAP, NULL, &old) == 0 && old.sa_sigaction == on_trap);
        on_signal(SIGTRAP, on_trap, 0);
    }
    return NULL;
}

static void race(void *(*use)(void *))
{
    pthread_t blockers[BLOCKERS], raisers[RAISERS];
    char byte;

    for (int i = 0; i < BLOCKERS; i++)
        blockers[i] = start_thread(call_while_blocking, NULL);
    for (int i = 0; i < RAISERS; i++)
        raisers[i] = start_thread(use, NULL);
    if (lingering) {
        dprintf(1, "ready %d\n", getpid());
        CHECK(read(0, &byte, 1) == 1);
        lingering = 0;
    }
    for (int i = 0; i < RAISERS; i++)
        join_thread(raisers[i]);
    stopping = 1;
    for (int i = 0; i < BLOCKERS; i++)
        join_thread(blockers[i]);
    printf("%ld\n", calls);
}

static void handling(void)
{
    on_signal(SIGTRAP, on_trap, 0);
    race(raise_traps);
    CHECK(handled == raised);
}

static void ignoring(void)
{
    signal(SIGTRAP, SIG_IGN);
    race(raise_traps);
    CHECK(signal(SIGTRAP, SIG_IGN) == SIG_IGN);
}

static void setting(void)
{
    on_signal(SIGTRAP, on_trap, 0);
    race(set_actions);
}

int main(int argc, char **argv)
{
    static const struct scene scenes[] = {{"handling", handling},
                                          {"ignoring", ignoring},
                                          {"setting", setting},

                                          {NULL, NULL}};

    lingering = argc > 2;
    return play(scenes, 2, argv);
}
