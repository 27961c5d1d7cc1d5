/* Gives each feature of an installed trace something to find. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { CALLS = 1000, LOST_BYTES = 4242, MAX_GROUPS = 64 };

static void *volatile block;

/* NOLINTBEGIN(clang-analyzer-unix.Malloc) */
static void misuse_heap(void)
{
    block = malloc(1);
    free(block);
    free(block);
}
/* NOLINTEND(clang-analyzer-unix.Malloc) */

static void lose_memory(void)
{
    for (int i = 0; i < CALLS; i++)
        block = malloc(LOST_BYTES);
}

static int open_missing_file(void)
{
    return open(getenv("FILE") ?: "/missing", O_RDONLY);
}

int main(int argc, char **argv)
{
    gid_t groups[MAX_GROUPS];

    (void)argv;
    printf("user %u, %d groups\n", getuid(), getgroups(MAX_GROUPS, groups));
    if (argc > 1)
        misuse_heap();
    lose_memory();
    for (int i = 0; i < CALLS; i++)
        getppid();
    return open_missing_file() >= 0;
}
