/* The leader exits first. It stays a zombie that cannot be stopped, waited for
 * or used to reach memory, while the rest go on making threads and children. */
#include "sys.h"

enum { THREADS = 8, EACH = 50 };

static pthread_t leader;

static void *worker(void *arg)
{
    markers(EACH);
    return arg;
}

static void *survivor(void *arg)
{
    pthread_t threads[THREADS];

    join_thread(leader);
    usleep(10000);
    for (int i = 0; i < THREADS; i++)
        threads[i] = start_thread(worker, NULL);
    for (int i = 0; i < THREADS; i++)
        join_thread(threads[i]);

    pid_t pid = fork_child();
    if (pid == 0) {
        markers(EACH);
        _exit(0);
    }
    wait_exit(pid, 0);
    exit(expect((THREADS + 2) * EACH));
}

int main(void)
{
    leader = pthread_self();
    markers(EACH);
    start_thread(survivor, NULL);
    pthread_exit(NULL);
}
