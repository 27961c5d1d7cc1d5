/* workload SCENE [MILLISECONDS]: spends time in known places. Work is measured in CPU time, so that
 * the number of samples does not depend on the load of the machine. */
#include <alloca.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* It keeps its name, and AFTER_CALL keeps its last call from becoming a jump. */
#define FRAME __attribute__((noinline, used))
#define AFTER_CALL __asm__ volatile("" ::: "memory")

static long milliseconds;

static long cpu_milliseconds(void)
{
    struct timespec used;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return used.tv_sec * 1000 + used.tv_nsec / 1000000;
}

static inline __attribute__((always_inline)) void count(long steps)
{
    for (long i = 0; i < steps; i++)
        __asm__ volatile("" : "+r"(i));
}

FRAME static void spin(long steps)
{
    count(steps);
}

FRAME static void burn(void)
{
    for (long end = cpu_milliseconds() + milliseconds; cpu_milliseconds() < end;)
        spin(1000000);
}

static void sleep_for(long length)
{
    if (nanosleep(&(struct timespec){length / 1000, length % 1000 * 1000000}, NULL) != 0)
        exit(EINTR);
}

FRAME static void parse(long steps)
{
    spin(3 * steps);
    AFTER_CALL;
}

FRAME static void render(long steps)
{
    spin(steps);
    AFTER_CALL;
}

/* The lengths vary, so that they cannot fall into step with the samples. */
FRAME static void request(void)
{
    unsigned seed = 1;

    for (long end = cpu_milliseconds() + milliseconds; cpu_milliseconds() < end;) {
        long steps = 200000 + rand_r(&seed) % 200000;
        parse(steps);
        render(steps);
    }
}

FRAME static void nap(void)
{
    sleep_for(milliseconds);
    AFTER_CALL;
}

FRAME static void split(void)
{
    request();
    nap();
    AFTER_CALL;
}

FRAME static void serve(void)
{
    printf("ready %d\n", getpid());
    fflush(stdout);
    for (;;)
        request();
}

FRAME static void *in_thread(void *unused)
{
    burn();
    AFTER_CALL;
    return NULL;
}

FRAME static void in_child(void)
{
    burn();
    _exit(0);
}

FRAME static void family(void)
{
    pthread_t thread;

    if (fork() == 0)
        in_child();
    pthread_create(&thread, NULL, in_thread, NULL);
    printf("ready %d\n", getpid());
    fflush(stdout);
    pthread_join(thread, NULL);
    wait(NULL);
}

static void *idle(void *unused)
{
    pause();
    return NULL;
}

/* Its leader exits. */
FRAME static void crowd(void)
{
    for (int i = 0; i < 200; i++)
        pthread_create(&(pthread_t){0}, NULL, idle, NULL);
    printf("ready %d\n", getpid());
    fflush(stdout);
    pthread_exit(NULL);
}

/* These wait with the same stack pointer and pc. */
FRAME static void doze(void)
{
    nap();
    AFTER_CALL;
}

FRAME static void slumber(void)
{
    nap();
    nap();
    AFTER_CALL;
}

/* Only the frame pointer leads out of this. */
FRAME static void variable_frame(size_t size)
{
    __asm__ volatile("" : : "r"(alloca(size)));
    nap();
    AFTER_CALL;
}

FRAME static void await_event(int poller)
{
    if (epoll_wait(poller, &(struct epoll_event){0}, 1, (int)milliseconds) != 0)
        exit(EINTR);
}

FRAME static void waits(void)
{
    doze();
    slumber();
    variable_frame((size_t)getpid() % 64 + 64);
    await_event(epoll_create1(0));
    AFTER_CALL;
}

/* It is often found running, and in a wait by the time that it stops. */
FRAME static void restless(void)
{
    int poller = epoll_create1(0);
    long rounds = milliseconds;

    for (milliseconds = 1; rounds > 0; rounds--) {
        spin(200000);
        await_event(poller);
    }
}

enum { CHUNK = 3 << 20 };

static void check_whole(ssize_t moved, size_t size, const char *call)
{
    if (moved != (ssize_t)size) {
        printf("%s moved %zd of %zu\n", call, moved, size);
        exit(1);
    }
}

/* Byte N of each CHUNK is N % 251. */
static void *drain(void *fd)
{
    static uint8_t bytes[4096];
    size_t total = 0;

    for (ssize_t length; (length = read(*(int *)fd, bytes, sizeof bytes)) > 0;)
        for (ssize_t i = 0; i < length; i++)
            check_whole(bytes[i], total++ % CHUNK % 251, "some call");
    return NULL;
}

/* Calls that move everything unless a signal comes. On i386, libc's sendmsg is a socketcall. */
FRAME static void transfers(void)
{
    static uint8_t pattern[CHUNK], scratch[CHUNK];
    struct iovec parts[] = {{pattern, CHUNK / 3},
                            {pattern, 0},
                            {pattern + CHUNK / 3, CHUNK / 3},
                            {pattern + CHUNK - CHUNK / 3, CHUNK / 3}};
    int ends[2], file = memfd_create("pattern", 0);
    int zeros = open("/dev/zero", O_RDONLY), noise = open("/dev/urandom", O_RDONLY);
    pthread_t reader;

    for (size_t i = 0; i < CHUNK; i++)
        pattern[i] = i % 251;
    check_whole(write(file, pattern, CHUNK), CHUNK, "write");
    socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
    pthread_create(&reader, NULL, drain, &ends[0]);
    for (int round = 0; round < 5; round++) {
        check_whole(read(zeros, scratch, CHUNK), CHUNK, "read");
        check_whole(read(noise, scratch, CHUNK), CHUNK, "read");
        check_whole(getrandom(scratch, CHUNK, 0), CHUNK, "getrandom");
        check_whole(write(ends[1], pattern, CHUNK), CHUNK, "write");
        check_whole(writev(ends[1], parts, 4), CHUNK, "writev");
        check_whole(
            syscall(SYS_sendmsg, ends[1], &(struct msghdr){.msg_iov = parts, .msg_iovlen = 4}, 0),
            CHUNK, "sendmsg");
        check_whole(sendfile(ends[1], file, &(off_t){0}, CHUNK), CHUNK, "sendfile");
    }
    close(ends[1]);
    pthread_join(reader, NULL);
}

FRAME static void touch_pages(void)
{
    enum { SIZE = 20000 * 4096 };
    char *pages = mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    madvise(pages, SIZE, MADV_NOHUGEPAGE);
    for (size_t at = 0; at < SIZE; at += 4096) {
        pages[at] = 1;
        count(5000);
    }
}

FRAME static void ask_kernel(void)
{
    for (long end = cpu_milliseconds() + milliseconds; cpu_milliseconds() < end;)
        for (int i = 0; i < 1000; i++)
            getppid();
}

static inline __attribute__((always_inline)) void folded_in(void)
{
    count(1000000);
}

FRAME static void inlining(void)
{
    for (long end = cpu_milliseconds() + milliseconds; cpu_milliseconds() < end;)
        folded_in();
}

/* NOLINTNEXTLINE(misc-no-recursion): the depth is the point */
FRAME static void descend(int levels)
{
    char ballast[4096];

    __asm__ volatile("" : : "r"(ballast));
    levels > 0 ? descend(levels - 1) : burn();
    AFTER_CALL;
}

FRAME static void deep(void)
{
    descend(100);
    AFTER_CALL;
}

FRAME static void plugin(void)
{
    void (*through)(void (*)(void)) = dlsym(dlopen(getenv("PLUGIN"), RTLD_NOW), "through_plugin");

    through(burn);
    AFTER_CALL;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } scenes[] = {{"split", split},        {"serve", serve},       {"family", family},
                  {"waits", waits},        {"restless", restless}, {"faults", touch_pages},
                  {"kernel", ask_kernel},  {"inlining", inlining}, {"deep", deep},
                  {"plugin", plugin},      {"burn", burn},         {"crowd", crowd},
                  {"transfers", transfers}};

    milliseconds = argc > 2 ? strtol(argv[2], NULL, 10) : 200;
    for (size_t i = 0; argc > 1 && i < sizeof scenes / sizeof *scenes; i++)
        if (strcmp(argv[1], scenes[i].name) == 0) {
            scenes[i].run();
            return 0;
        }
    return 2;
}
