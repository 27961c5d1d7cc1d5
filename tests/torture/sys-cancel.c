/* pthread_cancel of a thread blocked in a hot read. Built with -fexceptions, so
 * the cleanup runs only if the unwinder can walk from the interrupted
 * instruction back to the thread function. */
#include "sys.h"
#include <semaphore.h>

enum { ROUNDS = 10, WARM_UP = 50, EACH = 10 };

static int fds[2], cleanups;
static sem_t warm;

static void cleanup(void *arg)
{
    markers(EACH);
    cleanups++;
}

static void *reader(void *arg)
{
    char byte;

    pthread_cleanup_push(cleanup, NULL);
    for (int i = 0;; i++) {
        if (i == WARM_UP)
            sem_post(&warm);
        CHECK(read(fds[0], &byte, 1) == 1);
    }
    pthread_cleanup_pop(0);
    return arg;
}

int main(void)
{
    static const char bytes[WARM_UP];

    CHECK(pipe(fds) == 0 && sem_init(&warm, 0, 0) == 0);
    for (int round = 1; round <= ROUNDS; round++) {
        CHECK(write(fds[1], bytes, WARM_UP) == WARM_UP);
        pthread_t thread = start_thread(reader, NULL);
        CHECK(sem_wait(&warm) == 0);
        usleep(2000);
        CHECK(pthread_cancel(thread) == 0);
        CHECK(join_thread(thread) == PTHREAD_CANCELED && cleanups == round);
    }
    return expect(ROUNDS * EACH);
}
