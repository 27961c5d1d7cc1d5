/* ballast MEGABYTES THREADS [blocks|sparse]: has that much resident, in one piece or in small
 * blocks, beside memory of the kinds that a core should leave out. */
#include "scene.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { PAGE = 1 << 16, MEGABYTE = 1 << 20, BLOCK_SIZE = 56 };

void *volatile needle, *volatile last_block;
static sem_t settled;

static char *map(size_t size, int flags, int fd)
{
    char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, flags | MAP_NORESERVE, fd, 0);

    if (memory == MAP_FAILED)
        abort();
    return memory;
}

/* A thread that allocates gets an arena, as most real ones do. */
static void *idle(void *unused)
{
    void *volatile block = malloc(100);

    sem_post(&settled);
    while (block)
        pause();
    return NULL;
}

static void fill(size_t size, const char *how)
{
    if (strcmp(how, "blocks") != 0) {
        char *bulk = memset(map(size + PAGE, MAP_PRIVATE | MAP_ANONYMOUS, -1), 'b', size);
        *(void **)(bulk + size) = needle;
        announce("bulk", bulk);
        return;
    }
    for (size_t done = 0; done < size; done += BLOCK_SIZE + sizeof(size_t)) {
        void **block = memset(malloc(BLOCK_SIZE), 'b', BLOCK_SIZE);
        *block = last_block;
        last_block = block;
    }
    ((void **)last_block)[1] = needle;
}

/* Made here, so that the text is not in the program's file. */
static char *mark(const char *name, char *at)
{
    sprintf(at, "%s-%d", name, getpid());
    announce(name, at);
    return at;
}

static void map_oddities(void)
{
    const size_t vast = (size_t)64 << 30, file_size = 96 * MEGABYTE;
    FILE *file = fopen("ballast.data", "w+");

    mark("island", map(vast, MAP_PRIVATE | MAP_ANONYMOUS, -1) + vast / 2);
    mark("in_shared", map(file_size, MAP_SHARED | MAP_ANONYMOUS, -1) + MEGABYTE);
    madvise(mark("secret", map(PAGE, MAP_PRIVATE | MAP_ANONYMOUS, -1)), PAGE, MADV_DONTDUMP);
    mprotect(mark("guarded", map(PAGE, MAP_PRIVATE | MAP_ANONYMOUS, -1)), PAGE, PROT_NONE);
    if (!file || ftruncate(fileno(file), (off_t)file_size) != 0)
        abort();
    mark("in_file", map(file_size, MAP_PRIVATE, fileno(file)) + file_size / 2);
}

int main(int argc, char **argv)
{
    const char *how = argc > 3 ? argv[3] : "";
    pthread_t thread;

    sem_init(&settled, 0, 0);
    for (long i = strtol(argv[2], NULL, 10); i > 0; i--) {
        pthread_create(&thread, NULL, idle, NULL);
        sem_wait(&settled);
    }
    announce("needle", needle = malloc(24));
    fill(strtoul(argv[1], NULL, 10) * MEGABYTE, how);
    if (strcmp(how, "sparse") == 0)
        map_oddities();
    say_ready();
    serve();
}
