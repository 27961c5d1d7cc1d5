/* Threads race through the first, unbound call and then hammer mark. Lifting a
 * breakpoint to step over it lets the others slip past. */
#include "lib.h"

enum { WAVES = 4, THREADS = 8, EACH = 50 };

static pthread_barrier_t go;

static void *worker(void *arg)
{
    pthread_barrier_wait(&go);
    marks(EACH);
    return arg;
}

int main(void)
{
    pthread_t threads[THREADS];

    pthread_barrier_init(&go, NULL, THREADS);
    for (int wave = 0; wave < WAVES; wave++) {
        for (int i = 0; i < THREADS; i++)
            threads[i] = start_thread(worker, NULL);
        for (int i = 0; i < THREADS; i++)
            join_thread(threads[i]);
    }
    return expect_counted(WAVES * THREADS * EACH);
}
