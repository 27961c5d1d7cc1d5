/* planted MODE ROUNDS: loses memory in each of the ways that the mode names, so many times. Each
 * function's name says what is to become of its blocks. */
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#define PLANT __attribute__((noinline)) static

enum { THREADS = 4, SLOTS = 64, PAGE = 4096 };

struct node {
    struct node *next;
    char text[48];
};

static int rounds;
static struct node *volatile list;
static char *volatile middle, *volatile unmoved;
static void **volatile mapped;
static __thread void *volatile own;
static void *slots[SLOTS];
static volatile size_t too_much = PTRDIFF_MAX;

/* So that no stale pointer is left in it. */
PLANT void scrub_stack(void)
{
    volatile char room[16 << 10];

    for (size_t i = 0; i < sizeof room; i++)
        room[i] = 0;
}

PLANT void *map(size_t size)
{
    return mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

PLANT void lose_malloc(void)
{
    memset(malloc(24), 0, 24);
}

PLANT void lose_calloc(void)
{
    memset(calloc(3, 50), 0, 150);
}

PLANT void lose_realloc(void)
{
    memset(realloc(realloc(NULL, 10), 700), 0, 700);
}

PLANT void lose_aligned(void)
{
    void *block;

    memset(aligned_alloc(64, 128), 0, 128);
    memset(memalign(32, 96), 0, 96);
    if (posix_memalign(&block, 128, 300) == 0)
        memset(block, 0, 300);
}

PLANT void lose_cycle(void)
{
    struct node *first = calloc(1, sizeof *first);

    first->next = calloc(1, sizeof *first);
    first->next->next = first;
}

/* It begins too large for the hole that ld.so.cache has left, to which the loader still points. */
PLANT void lose_mapping(void)
{
    char *pages = map(1024 * PAGE);

    munmap(pages + 3 * PAGE, 1021 * PAGE);
    munmap(mremap(map(PAGE), PAGE, 64 * PAGE, MREMAP_MAYMOVE), 64 * PAGE);
}

PLANT void keep_in_list(void)
{
    struct node *node = calloc(1, sizeof *node);

    node->next = list;
    list = node;
}

PLANT void keep_by_middle(void)
{
    middle = (char *)calloc(1, 1000) + 500;
}

PLANT void keep_in_thread_local(void)
{
    own = calloc(1, 2000);
}

PLANT void keep_after_failure(void)
{
    unmoved = calloc(1, 3000);
    if (realloc(unmoved, too_much))
        abort();
}

PLANT void keep_in_mapping(void)
{
    mapped = map(PAGE);
    mapped[7] = calloc(1, 4000);
}

PLANT void *keep_on_stack(void)
{
    return calloc(1, 5000);
}

PLANT void give_back(void)
{
    free(malloc(24));
    free(realloc(calloc(1, 40), 200000));
    free(aligned_alloc(256, 256));
}

static void plant_blocks(void)
{
    keep_by_middle();
    keep_in_thread_local();
    keep_after_failure();
    for (int i = 0; i < rounds; i++) {
        give_back();
        lose_malloc();
        lose_calloc();
        lose_realloc();
        lose_aligned();
        lose_cycle();
        keep_in_list();
    }
}

static void plant_mappings(void)
{
    keep_in_mapping();
    for (int i = 0; i < rounds; i++)
        lose_mapping();
}

PLANT void lose_in_thread(void)
{
    memset(malloc(200), 0, 200);
}

/* Each block is freed by whichever thread comes to its slot next. */
static void *pass_blocks(void *unused)
{
    for (int i = 0; i < rounds; i++) {
        for (size_t slot = 0; slot < SLOTS; slot += 7) {
            void *fresh = realloc(calloc(1, 16), 32 + slot);
            free(__atomic_exchange_n(&slots[(slot + (size_t)i) % SLOTS], fresh, __ATOMIC_ACQ_REL));
        }
        lose_in_thread();
    }
    return unused;
}

static void on_tick(int signal)
{
    (void)signal;
}

static void plant_in_threads(void)
{
    pthread_t threads[THREADS];

    sigaction(SIGPROF, &(struct sigaction){.sa_handler = on_tick, .sa_flags = SA_RESTART}, NULL);
    setitimer(ITIMER_PROF, &(struct itimerval){{0, 1000}, {0, 1000}}, NULL);
    for (size_t i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, pass_blocks, NULL);
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    for (size_t slot = 0; slot < SLOTS; slot++)
        free(slots[slot]);
}

static void *hold_and_sleep(void *barrier)
{
    void *volatile held = keep_on_stack();

    pthread_barrier_wait(barrier);
    while (held)
        pause();
    return NULL;
}

static void leave_a_sleeper(void)
{
    static pthread_barrier_t barrier;
    pthread_t thread;

    pthread_barrier_init(&barrier, NULL, 2);
    pthread_create(&thread, NULL, hold_and_sleep, &barrier);
    pthread_barrier_wait(&barrier);
}

static void plant_in_child(void)
{
    lose_calloc();
    if (fork() != 0) {
        wait(NULL);
        return;
    }
    for (int i = 0; i < rounds; i++) {
        lose_malloc();
        keep_in_list();
    }
}

int main(int count, char **arguments)
{
    const char *mode = count > 2 ? arguments[1] : "";
    void *volatile held = keep_on_stack();

    rounds = count > 2 ? (int)strtol(arguments[2], NULL, 10) : 0;
    if (strstr(mode, "blocks"))
        plant_blocks();
    if (strstr(mode, "mappings"))
        plant_mappings();
    if (strstr(mode, "sleeper"))
        leave_a_sleeper();
    if (strstr(mode, "threads"))
        plant_in_threads();
    if (strstr(mode, "child"))
        plant_in_child();
    for (int i = 0; strstr(mode, "list") && i < rounds; i++)
        keep_in_list();
    for (int i = 0; strstr(mode, "loop") && i < rounds; i++)
        free(middle = malloc(24));
    scrub_stack();
    if (strstr(mode, "crash"))
        raise(SIGSEGV);
    exit(held == NULL);
}
