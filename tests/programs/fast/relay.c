/* Threads pass a number round a circle of pipes. Each write is caused by the read before it. */
#include "../../torture/check.h"

enum { THREADS = 4, LAPS = 2000 };

static int pipes[THREADS][2];

static void *run(void *argument)
{
    long index = (long)argument;
    char text[16] = "";

    for (int lap = 0; lap < LAPS; lap++) {
        CHECK(read(pipes[index][0], text, 7) == 7);
        snprintf(text, sizeof text, "#%06d", (int)strtol(text + 1, NULL, 10) + 1);
        CHECK(write(pipes[(index + 1) % THREADS][1], text, 7) == 7);
    }
    return NULL;
}

int main(void)
{
    pthread_t threads[THREADS];

    for (int i = 0; i < THREADS; i++)
        CHECK(pipe(pipes[i]) == 0);
    for (long i = 0; i < THREADS; i++)
        threads[i] = start_thread(run, (void *)i);
    CHECK(write(pipes[0][1], "#000000", 7) == 7);
    for (int i = 0; i < THREADS; i++)
        join_thread(threads[i]);
    return 0;
}
