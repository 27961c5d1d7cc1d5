/* Does what is hard on an allocator with guard pages, but is no error. Prints "ok" at the end. */
#include <dlfcn.h>
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <malloc.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define CHECK(condition) ((condition) ? (void)0 : fail(#condition))

enum { PAGE = 4096, THREADS = 4 };

static void fail(const char *condition)
{
    printf("not so: %s\n", condition);
    exit(EXIT_FAILURE);
}

static int is_filled(const char *block, size_t size, char byte)
{
    return size == 0 || (block[0] == byte && memcmp(block, block + 1, size - 1) == 0);
}

static void use(void *block, size_t size, size_t alignment)
{
    CHECK(block && (uintptr_t)block % alignment == 0 && malloc_usable_size(block) >= size);
    free(memset(block, 'u', malloc_usable_size(block)));
}

static void use_size(size_t size)
{
    char *block = calloc(size, 1);

    CHECK(is_filled(block, size, 0));
    block = realloc(memset(block, 'r', size), 2 * size + 1);
    CHECK(is_filled(block, size, 'r'));
    block = realloc(block, size / 2 + 1);
    CHECK(is_filled(block, size / 2, 'r'));
    use(block, size / 2, 8);
    use(malloc(size), size, size >= 16 ? 16 : 8);
    use(realloc(NULL, size + 1), size, 8);
    for (size_t alignment = 8; alignment <= 4 * PAGE; alignment *= 8) {
        void *aligned = NULL;
        CHECK(posix_memalign(&aligned, alignment, size + 1) == 0);
        use(aligned, size, alignment);
        use(memalign(alignment, size + 1), size, alignment);
        use(aligned_alloc(alignment, alignment), alignment, alignment);
    }
    use(valloc(size + 1), size, PAGE);
}

static void use_jemalloc(void)
{
    enum { ZERO = 0x40, ALIGN_64 = 6 };
    void *(*mallocx)(size_t, int) = dlsym(RTLD_DEFAULT, "mallocx");
    void *(*rallocx)(void *, size_t, int) = dlsym(RTLD_DEFAULT, "rallocx");
    size_t (*sallocx)(void *, int) = dlsym(RTLD_DEFAULT, "sallocx");
    void (*sdallocx)(void *, size_t, int) = dlsym(RTLD_DEFAULT, "sdallocx");

    if (!mallocx)
        return;

    char *block = rallocx(mallocx(100, ZERO), 5000, ZERO | ALIGN_64);
    CHECK(is_filled(block, 5000, 0) && (uintptr_t)block % 64 == 0 && sallocx(block, 0) >= 5000);
    sdallocx(block, 5000, ALIGN_64);
    sdallocx(malloc(10), 10, 0);
}

static void forms(void)
{
    volatile size_t huge = SIZE_MAX - PAGE;
    char *block = strdup("kept");
    void *unset = NULL;

    for (int round = 0; round < 3; round++)
        for (size_t size = 0; size < 3 << 20; size = 3 * size + 1)
            use_size(size);
    use_jemalloc();
    CHECK(!malloc(huge) && !calloc(huge, 2) && !realloc(block, huge) && errno == ENOMEM);
    CHECK(posix_memalign(&unset, 24, 8) == EINVAL && !unset && strcmp(block, "kept") == 0);
    block = realloc(block, 0);
    printf("realloc to nothing gives %s\n", block ? "a block" : "NULL");
    free(block);
}

static atomic_int is_over;
static _Atomic(char *) mailboxes[64];

/* Each block is freed by whichever thread finds it. */
static void *churn(void *seed)
{
    for (unsigned state = (uintptr_t)seed, round = 0; !is_over || round < 2000; round++) {
        size_t size = 8 + rand_r(&state) % 6000;
        char *block = memset(malloc(size), (char)size, size);
        memcpy(block, &size, sizeof size);
        block = atomic_exchange(&mailboxes[rand_r(&state) % COUNT_OF(mailboxes)], block);
        if (!block)
            continue;
        memcpy(&size, block, sizeof size);
        CHECK(is_filled(block + sizeof size, size - sizeof size, (char)size));
        free(block);
    }
    return NULL;
}

static void threads_and_forks(void)
{
    pthread_t threads[THREADS];
    int status;

    for (uintptr_t i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, churn, (void *)i);
    for (int i = 0; i < 8; i++) {
        if (fork() == 0) {
            use_size(100);
            _exit(0);
        }
        CHECK(wait(&status) > 0 && status == 0);
    }
    CHECK(system("exit 0") == 0);
    is_over = 1;
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

static sigjmp_buf recovery;
static char *volatile barrier;
static volatile int faults;

static void on_fault(int signal, siginfo_t *info, void *context)
{
    faults++;
    if (info->si_addr != barrier)
        siglongjmp(recovery, 1);
    mprotect(barrier, PAGE, PROT_READ | PROT_WRITE);
}

/* One fault is in a block that the program itself has protected, as a garbage collector does. */
static void own_handler(void)
{
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO}, NULL);
    barrier = aligned_alloc(PAGE, PAGE);
    for (int i = 0; i < 3; i++) {
        mprotect(barrier, PAGE, PROT_NONE);
        *(volatile char *)barrier = 1;
    }
    if (!sigsetjmp(recovery, 1))
        *(volatile char *)(uintptr_t)faults = 1;
    CHECK(faults == 4);
    free(barrier);
}

/* The signal of the allocator's requests is also pending for the program. */
static void pending_signal(void)
{
    sigset_t set;

    sigemptyset(&set);
    sigaddset(&set, SIGWINCH);
    sigprocmask(SIG_BLOCK, &set, NULL);
    kill(getpid(), SIGWINCH);
    for (int i = 0; i < 20; i++) {
        use(malloc(1), 1, 1);
        usleep(10000);
    }
    CHECK(sigtimedwait(&set, NULL, &(struct timespec){0}) == SIGWINCH);
    CHECK(sigtimedwait(&set, NULL, &(struct timespec){0}) < 0);
}

static void sandbox(void)
{
    struct sock_filter code[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_mprotect, 1, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_tgkill, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    char *before = strdup("from before");

    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    CHECK(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0,
                  &(struct sock_fprog){COUNT_OF(code), code}) == 0);
    use(realloc(before, 100), 100, 1);
    use_size(100);
}

static size_t count_lines(const char *path)
{
    FILE *file = fopen(path, "r");
    size_t lines = 0;

    for (int c; (c = getc(file)) != EOF;)
        lines += c == '\n';
    fclose(file);
    return lines;
}

static void hoard(void)
{
    for (int i = 0; i < 100000; i++)
        CHECK(malloc(i % 3 ? 24 : 5000));
    printf("%zu mappings\n", count_lines("/proc/self/maps"));
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*play)(void);
    } scenes[] = {{"forms", forms},
                  {"threads_and_forks", threads_and_forks},
                  {"own_handler", own_handler},
                  {"pending_signal", pending_signal},
                  {"sandbox", sandbox},
                  {"hoard", hoard}};

    for (size_t i = 0; i < COUNT_OF(scenes) && argc == 2; i++) {
        if (strcmp(scenes[i].name, argv[1]) != 0)
            continue;
        scenes[i].play();
        puts("ok");
        return EXIT_SUCCESS;
    }
    return 2;
}
