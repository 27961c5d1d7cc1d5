/* Queued signals rain on threads that are making calls. Each must arrive once, with its value. */
#include "sys.h"

enum { THREADS = 3, SIGNALS = 600, EACH = 300 };

static _Atomic long received, sum;

static void on_queued(int sig, siginfo_t *info, void *context)
{
    markers(1);
    sum += info->si_value.sival_int;
    received++;
}

static void *work(void *arg)
{
    markers(EACH);
    while (received < SIGNALS)
        usleep(100);
    return arg;
}

int main(void)
{
    pthread_t threads[THREADS];
    pid_t self = getpid();

    on_signal(SIGRTMIN, on_queued, 0);
    for (int i = 0; i < THREADS; i++)
        threads[i] = start_thread(work, NULL);
    for (int i = 1; i <= SIGNALS; i++) {
        CHECK(sigqueue(self, SIGRTMIN, (union sigval){.sival_int = i}) == 0);
        CHECK(kill(self, SIGWINCH) == 0);
    }
    for (int i = 0; i < THREADS; i++)
        join_thread(threads[i]);
    CHECK(received == SIGNALS && sum == SIGNALS * (SIGNALS + 1L) / 2);
    return expect(THREADS * EACH + SIGNALS);
}
