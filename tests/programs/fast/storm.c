/* Signals land at every instruction of threads that do nothing but make calls. A handler must
 * find the thread in the program's own code, and real-time signals must keep their order. */
#include "../../torture/lib.h"
#include "own_code.h"

enum { THREADS = 3, SIGNALS = 1500, QUEUED = 4, HURRIED_ROUNDS = 60000 };

static _Atomic int stopping, handled;
static _Atomic long calls;
static _Thread_local int last_queued;

static void handler(int sig, siginfo_t *info, void *context)
{
    CHECK(is_own_code(CONTEXT_PC(context)));
    if (sig == SIGRTMIN) {
        CHECK(info->si_value.sival_int > last_queued);
        last_queued = info->si_value.sival_int;
    }
    handled++;
}

/* A real-time signal may show a call as restarted, so that phase makes no marker calls. */
static void *work(void *counts)
{
    int fds[2];
    long made = 0, echo;

    CHECK(pipe(fds) == 0);
    for (long i = 0; !stopping; i++) {
        CHECK(!counts || (getppid() >= 0 && mark(i) == MARK_OF(i)));
        made += counts != NULL;
        CHECK(write(fds[1], &i, sizeof i) == sizeof i);
        CHECK(read(fds[0], &echo, sizeof echo) == sizeof echo && echo == i);
        if (i % 64 == 0)
            sched_yield();
        if (i > HURRIED_ROUNDS) /* on a busy machine the log would grow without bound */
            usleep(1000);
    }
    calls += made;
    return NULL;
}

static void storm(int sig, int at_once)
{
    pthread_t threads[THREADS];

    stopping = handled = 0;
    for (int i = 0; i < THREADS; i++)
        threads[i] = start_thread(work, sig == SIGUSR1 ? &calls : NULL);
    for (int sent = 0; sent < SIGNALS;) {
        pthread_t thread = threads[sent % THREADS];
        for (int i = 0; i < at_once; i++)
            CHECK(pthread_sigqueue(thread, sig, (union sigval){.sival_int = ++sent}) == 0);
        while (handled < sent)
            usleep(20);
    }
    stopping = 1;
    for (int i = 0; i < THREADS; i++)
        join_thread(threads[i]);
}

int main(void)
{
    find_own_code();
    on_signal(SIGUSR1, handler, 0);
    on_signal(SIGRTMIN, handler, 0);
    storm(SIGUSR1, 1);
    storm(SIGRTMIN, QUEUED);
    return expect(calls);
}
