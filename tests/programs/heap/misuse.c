/* Commits the error that its argument names, and then says that it has survived. The functions'
 * names are what the stacks are checked for. */
#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

static char global[64] __attribute__((aligned(16)));

static char *make(size_t size)
{
    return memset(malloc(size), 'a', size);
}

static void release(void *block)
{
    free(block);
}

static void release_again(void *block)
{
    free(block);
}

static char peek(const volatile char *at)
{
    return *at; /* the line of peek */
}

static void poke(volatile char *at)
{
    *at = 'b';
}

static char *make_freed(size_t size)
{
    char *block = make(size);

    release(block);
    return block;
}

static void double_free(void)
{
    release_again(make_freed(24));
}

static void realloc_freed(void)
{
    free(realloc(make_freed(24), 48));
}

static void free_inside(void)
{
    release(make(64) + 16);
}

static void free_global(void)
{
    release(global);
}

static void free_stack(void)
{
    char local[64] __attribute__((aligned(16)));

    release(local);
}

static void free_wild(void)
{
    release((void *)0x12340);
}

static void read_freed(void)
{
    printf("%c\n", peek(make_freed(24) + 8));
}

static void write_freed(void)
{
    poke(make_freed(24) + 8);
}

static void read_and_write_freed(void)
{
    char *block = make_freed(24);

    peek(block);
    poke(block);
}

static void write_freed_large(void)
{
    poke(make_freed(3 << 20) + 1000000);
}

static void read_long_freed(void)
{
    char *block = make_freed(24);

    for (int i = 0; i < 5000; i++)
        make_freed(24);
    peek(block);
}

static void read_moved(void)
{
    char *block = make(24);

    if (realloc(block, 25))
        peek(block);
}

static void read_past(void)
{
    peek(make(32) + 32);
}

static void write_past(void)
{
    char *block = make(32);

    poke(block + 32);
    release(block);
}

static void copy_past(void)
{
    static char source[10000];
    volatile size_t size = sizeof source;

    memcpy(make(8192), source, size);
}

static void write_past_aligned(void)
{
    poke((char *)aligned_alloc(256, 512) + 512);
}

static void write_padding(void)
{
    char *block = make(10);

    poke(block + 10);
    release(block);
}

static void write_padding_and_leak(void)
{
    poke(make(10) + 10);
}

static void write_before(void)
{
    char *block = make(32);

    poke(block - 1);
    release(block);
}

static void write_before_page(void)
{
    make(16);
    poke(make(4096) - 1);
}

static void receive_past(void)
{
    char *block = make(10);

    if (read(open("/dev/zero", O_RDONLY), block, 100) != 100)
        abort();
    release(block);
}

static void send_freed(void)
{
    if (write(STDOUT_FILENO, make_freed(24), 3) != 3)
        abort();
    puts("");
}

static void *run(void *scene)
{
    ((void (*)(void))scene)();
    return NULL;
}

static void in_thread(void (*scene)(void))
{
    pthread_t thread;

    pthread_create(&thread, NULL, run, scene);
    pthread_join(thread, NULL);
}

static char *shared;

static void producer(void)
{
    shared = make(24);
}

static void consumer(void)
{
    release(shared);
}

static void across_threads(void)
{
    in_thread(producer);
    in_thread(consumer);
    poke(shared);
}

static void free_thread_stack(void)
{
    in_thread(free_stack);
}

static void in_child(void)
{
    char *block = make_freed(24);

    if (fork() == 0) {
        poke(block);
        _exit(0);
    }
    wait(NULL);
}

static void repeated(void)
{
    for (volatile int i = 0; i < 1000; i++)
        write_freed();
}

/* More blocks stay live than any pool has room for. */
static void crowded(void)
{
    for (int i = 0; i < 40000; i++)
        make(24);
    repeated();
}

/* It errs only once it has been told to. */
static void late(void)
{
    char *freed = make_freed(24), *live = make(32), line[8];

    printf("ready %d\n", getpid());
    fflush(stdout);
    if (read(STDIN_FILENO, line, sizeof line) <= 0)
        exit(EXIT_FAILURE);
    for (int i = 0; i < 1000; i++) {
        make_freed(24);
        usleep(300);
    }
    peek(freed);
    release(realloc(live, 64));
}

#define SCENE(name) \
    {               \
#name, name \
    }

static const struct {
    const char *name;
    void (*play)(void);
} scenes[] = {
    SCENE(double_free),
    SCENE(realloc_freed),
    SCENE(free_inside),
    SCENE(free_global),
    SCENE(free_stack),
    SCENE(free_wild),
    SCENE(free_thread_stack),
    SCENE(read_freed),
    SCENE(write_freed),
    SCENE(read_and_write_freed),
    SCENE(write_freed_large),
    SCENE(read_long_freed),
    SCENE(read_moved),
    SCENE(read_past),
    SCENE(write_past),
    SCENE(copy_past),
    SCENE(write_past_aligned),
    SCENE(write_padding),
    SCENE(write_padding_and_leak),
    SCENE(write_before),
    SCENE(write_before_page),
    SCENE(receive_past),
    SCENE(send_freed),
    SCENE(across_threads),
    SCENE(in_child),
    SCENE(repeated),
    SCENE(crowded),
    SCENE(late),
};

int main(int argc, char **argv)
{
    for (size_t i = 0; i < COUNT_OF(scenes) && argc == 2; i++) {
        if (strcmp(scenes[i].name, argv[1]) != 0)
            continue;
        scenes[i].play();
        puts("survived");
        return EXIT_SUCCESS;
    }
    return 2;
}
