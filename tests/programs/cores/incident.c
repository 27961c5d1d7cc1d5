/* incident WHAT: counts its steps up to something that deserves a core, with other threads about.
 */
#include "scene.h"

#include <fcntl.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>

enum { STREAM_SIZE = 1 << 20, WARMING_CALLS = 200 };

volatile long step;
static sigjmp_buf recovery;
static pthread_mutex_t first_lock = PTHREAD_MUTEX_INITIALIZER,
                       second_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t meeting;

static void *bystander(void *unused)
{
    int poller = epoll_create1(0);

    pthread_barrier_wait(&meeting);
    while (epoll_wait(poller, &(struct epoll_event){0}, 1, -1) != 0) {
        puts("a wait was interrupted");
        fflush(stdout);
    }
    return NULL;
}

__attribute__((noinline)) static void *fault(void *unused)
{
    volatile uintptr_t nowhere = 0x10;

    *(volatile int *)nowhere = 1;
    return NULL;
}

static void recover(int signal)
{
    siglongjmp(recovery, 1);
}

__attribute__((noinline)) void visit(const char *path)
{
    int fd = open(path, O_RDONLY);

    if (fd >= 0)
        close(fd);
    step++;
}

static void *lock_backwards(void *unused)
{
    pthread_mutex_lock(&second_lock);
    pthread_barrier_wait(&meeting);
    pthread_mutex_lock(&first_lock);
    return NULL;
}

static void deadlock(void)
{
    pthread_t thread;

    pthread_mutex_lock(&first_lock);
    pthread_create(&thread, NULL, lock_backwards, NULL);
    pthread_barrier_wait(&meeting);
    say_ready();
    pthread_mutex_lock(&second_lock);
}

static void *call_for_ever(void *unused)
{
    pthread_barrier_wait(&meeting);
    for (;;)
        getppid();
    return NULL;
}

__attribute__((noinline)) static int stream(void)
{
    static char bytes[STREAM_SIZE];

    say_ready();
    printf("wrote %zd\n", write(STDERR_FILENO, bytes, sizeof bytes));
    return fflush(stdout);
}

int main(int argc, char **argv)
{
    const char *what = argv[1];
    pthread_t thread;

    pthread_barrier_init(&meeting, NULL, 2);
    pthread_create(&thread, NULL, bystander, NULL);
    pthread_barrier_wait(&meeting);
    if (strcmp(what, "busy") == 0) {
        pthread_create(&thread, NULL, call_for_ever, NULL);
        pthread_barrier_wait(&meeting);
    }
    for (int i = 0; i < WARMING_CALLS; i++)
        getppid();
    visit("/dev/null");
    visit("/dev/null/below");
    visit("/no/such/file");
    visit("/no/such/file");
    if (strcmp(what, "recover") == 0) {
        signal(SIGSEGV, recover);
        if (sigsetjmp(recovery, 1) == 0)
            fault(NULL);
    } else if (strcmp(what, "fault") == 0) {
        pthread_create(&thread, NULL, fault, NULL);
        pthread_join(thread, NULL);
    } else if (strcmp(what, "abort") == 0) {
        abort();
    } else if (strcmp(what, "deadlock") == 0) {
        deadlock();
    } else if (strcmp(what, "stream") == 0) {
        stream();
    } else if (strcmp(what, "stall") == 0) {
        say_ready();
        serve();
    }
    step++;
    puts("done");
}
