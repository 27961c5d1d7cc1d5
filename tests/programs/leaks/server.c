/* Says that it is ready, and then echoes each character of its input once it has acted on it:
 * "r" serves requests for a tenth of a second, and the others each make one kind of free. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { CACHE_SLOTS = 16, REQUESTS = 20 };

struct entry {
    struct entry *next;
    char text[4088];
};

static struct entry **history;
static void *cache[CACHE_SLOTS];
static char *journal, *older[2];
static size_t served;
static char variable[64];

static void remember_session(void)
{
    memset(malloc(200), 0, 200);
}

static void history_add(void)
{
    struct entry *entry = calloc(1, sizeof *entry);

    entry->next = *history;
    *history = entry;
}

static void cache_put(void)
{
    free(cache[served % CACHE_SLOTS]);
    cache[served % CACHE_SLOTS] = calloc(1, 4096);
}

static void journal_extend(void)
{
    journal = realloc(journal, (served + 1) * 100);
    memset(journal + served * 100, 0, 100);
}

static void handle(void)
{
    remember_session();
    history_add();
    cache_put();
    journal_extend();
    served++;
}

static void scrub_stack(void)
{
    volatile char room[16 << 10];

    for (size_t i = 0; i < sizeof room; i++)
        room[i] = 0;
}

static char *make(size_t size)
{
    return malloc(size);
}

static void release(char *block)
{
    free(block);
}

static void release_again(char *block)
{
    free(block);
}

static void misbehave(char request)
{
    char local[64];
    char *block = make(8000);

    if (request == 'd' || request == 'D')
        release(block = request == 'd' ? block : older[1]);
    release_again(request == 'o'   ? older[0]
                  : request == 'i' ? block + 32
                  : request == 'I' ? block + 4000
                  : request == 's' ? local + 16
                  : request == 'g' ? variable + 16
                                   : block);
}

int main(void)
{
    char request;

    history = calloc(1, sizeof(typeof(*history)));
    for (size_t i = 0; i < 2; i++)
        older[i] = make(100);
    dprintf(STDOUT_FILENO, "ready %d\n", getpid());
    while (read(STDIN_FILENO, &request, 1) == 1) {
        for (int i = 0; request == 'r' && i < REQUESTS; i++) {
            handle();
            usleep(100000 / REQUESTS);
        }
        if (request != 'r')
            misbehave(request);
        scrub_stack();
        dprintf(STDOUT_FILENO, "did %c\n", request);
    }
}
