/* Holds pointers in every kind of place, and prints where. */
#include "scene.h"

#include <malloc.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>

enum { CHAIN_LENGTH = 4, FREED_COUNT = 12, LARGE_SIZE = 1 << 20, SLOT_OFFSET = 768 };

struct session {
    const char *name;
    long count;
    void *account;
    char note[24];
    void *function;
};

struct link {
    struct link *previous, *next;
    void *payload;
};

struct server {
    long port;
    struct session *session;
    struct link *chain;
    char *pool;
    void *hostile, *large, *aligned, *in_arena, *slotted, *decoy;
} server;

static __thread void *volatile cached;
static void *volatile for_thread;
static sem_t settled;

static void *filled(size_t size)
{
    return memset(calloc(1, size), 0, size);
}

__attribute__((noinline)) static void wait_for_ever(void)
{
    sem_post(&settled);
    for (;;)
        pause();
}

__attribute__((noinline)) static void hold_on_stack(void)
{
    void *volatile held = for_thread;

    announce("stack_slot", &held);
    wait_for_ever();
}

static void *keep_in_frame(void *unused)
{
    void **block = filled(200);

    prctl(PR_SET_NAME, "keeper");
    printf("keeper=%ld\n", (long)syscall(SYS_gettid));
    block[3] = cached = for_thread;
    announce("arena_block", server.in_arena = block);
    hold_on_stack();
    return NULL;
}

/* An argument of a syscall is in a register on every processor. */
static void *keep_in_register(void *pointer)
{
    printf("sleeper=%ld\n", (long)syscall(SYS_gettid));
    sem_post(&settled);
    for (;;)
        syscall(SYS_ppoll, NULL, 0, NULL, NULL, pointer);
    return NULL;
}

static void start_thread(void *(*body)(void *), void *argument)
{
    pthread_t thread;

    pthread_create(&thread, NULL, body, argument);
    sem_wait(&settled);
}

__attribute__((noinline)) static void make_session(void)
{
    void *account = filled(40);
    struct session *session = server.session = filled(sizeof *session);

    *session = (struct session){"alice", -42, account, "a note in place", (void *)make_session};
    announce("account", account);
    announce("session", session);
    announce("hostile", server.hostile = strdup("\033[2J\"quoted\"\n"));
    start_thread(keep_in_register, account);
}

__attribute__((noinline)) static void make_chain(void)
{
    struct link **end = &server.chain, *last = NULL;

    for (int i = 0; i < CHAIN_LENGTH; i++, end = &last->next) {
        struct link *link = filled(sizeof *link);
        link->previous = last;
        last = *end = link;
        printf("link%d=%p\n", i, (void *)link);
    }
    announce("payload", last->payload = filled(24));
}

/* Objects of an allocator that nobody knows, and blocks that hold the pointer elsewhere. */
__attribute__((noinline)) static void make_pool(void)
{
    char *pool = mmap(NULL, 1 << 16, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    char *block = server.slotted = filled(1000), *decoy = server.decoy = filled(64);
    void *shared = filled(24);

    server.pool = pool + 2048;
    *(void *volatile *)(server.pool + SLOT_OFFSET) = shared;
    *(void *volatile *)(block + SLOT_OFFSET) = shared;
    *(void *volatile *)(decoy + 16) = shared;
    announce("shared", shared);
    announce("pooled", server.pool);
    announce("slotted", block);
    announce("decoy", decoy);
}

__attribute__((noinline)) static void make_large_blocks(void)
{
    void *target = filled(24);
    void *volatile *large = server.large = malloc(LARGE_SIZE);
    void *volatile *aligned = server.aligned = memalign(256, LARGE_SIZE);

    large[LARGE_SIZE / 2 / sizeof *large] = aligned[8192 / sizeof *large] = target;
    announce("in_large", target);
    announce("large", large);
    announce("aligned", aligned);
}

/* The first few go to the thread's cache, the rest to a fast bin, and the wide one to a bin. */
__attribute__((noinline)) static void make_freed_blocks(void)
{
    void *volatile *blocks[FREED_COUNT + 1], *dangling = filled(24);

    for (int i = 0; i <= FREED_COUNT; i++) {
        blocks[i] = filled(i < FREED_COUNT ? 60 : 5000);
        blocks[i][48 / sizeof dangling] = dangling;
    }
    announce("dangling", dangling);
    announce("wide", blocks[FREED_COUNT]);
    announce("fence", filled(5000));
    for (int i = FREED_COUNT; i >= 0; i--)
        free((void *)blocks[i]);

    void *volatile *reused = malloc(60);
    announce("reused", reused);
}

/* So that later frames do not inherit pointers. */
__attribute__((noinline)) static void scrub_stack(void)
{
    char used[16 << 10];

    explicit_bzero(used, sizeof used);
}

int main(int argc, char **argv)
{
    server.port = 8080;
    sem_init(&settled, 0, 0);
    announce("server", &server);
    make_session();
    announce("threaded", for_thread = filled(24));
    start_thread(keep_in_frame, NULL);
    make_chain();
    make_pool();
    make_large_blocks();
    make_freed_blocks();
    if (argc > 1 && strcmp(argv[1], "overflow") == 0)
        memset(server.chain, 'A', malloc_usable_size(server.chain) + sizeof(size_t));
    scrub_stack();
    say_ready();
    serve();
}
