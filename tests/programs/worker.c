/* A stand-in for a server: its threads call into libmark and the kernel until it gets SIGUSR1.
 * It then checks that its code and mappings are as they were when it started, and prints "ok". */
#include "../torture/lib.h"
#include <link.h>
#include <sys/epoll.h>

enum { THREADS = 3 };

static _Atomic int stopping;

static int add_object_code(struct dl_phdr_info *object, size_t size, void *sum)
{
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X))
            continue;
        uintptr_t start = object->dlpi_addr + segment->p_vaddr;
        uintptr_t end = (start + segment->p_memsz + PAGE - 1) & -(uintptr_t)PAGE;
        for (const unsigned char *byte = (void *)start; byte < (unsigned char *)end; byte++)
            *(uint64_t *)sum = *(uint64_t *)sum * 31 + *byte;
    }
    return 0;
}

/* Of every byte of code, and of how many mappings can be executed or are shared. */
static uint64_t fingerprint(void)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    char line[PATH_MAX];
    uint64_t sum = 0;

    CHECK(maps);
    while (fgets(line, sizeof line, maps))
        sum += strstr(line, " r-xp ") || strstr(line, " rw-s ");
    fclose(maps);
    dl_iterate_phdr(add_object_code, &sum);
    return sum;
}

static void *work(void *epoll)
{
    struct epoll_event event;

    while (!stopping) {
        marks(5);
        CHECK(getppid() >= 0);
        CHECK(epoll_wait(*(int *)epoll, &event, 1, 1) == 0);
    }
    return NULL;
}

int main(void)
{
    uint64_t before = fingerprint();
    int epoll = epoll_create1(0), received;
    pthread_t threads[THREADS];
    sigset_t stop;

    sigemptyset(&stop);
    sigaddset(&stop, SIGUSR1);
    sigprocmask(SIG_BLOCK, &stop, NULL);
    for (int i = 0; i < THREADS; i++)
        threads[i] = start_thread(work, &epoll);
    printf("ready %d\n", getpid());
    fflush(stdout);

    CHECK(sigwait(&stop, &received) == 0);
    stopping = 1;
    for (int i = 0; i < THREADS; i++)
        join_thread(threads[i]);
    CHECK(fingerprint() == before);
    puts("ok");
    return 0;
}
