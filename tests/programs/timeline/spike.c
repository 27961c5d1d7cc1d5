/* spike SCENE MILLISECONDS: stalls in one way, or waits for work in every way, for that long. */
#include <fcntl.h>
#include <netinet/in.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define NAMED static __attribute__((noinline))

/* Keeps the caller's frame, which a tail call would drop. */
#define CHECK(condition) ((condition) ? (void)0 : fail(#condition))

static long milliseconds;

static void fail(const char *what)
{
    perror(what);
    exit(1);
}

static long now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec % 100000 * 1000 + time.tv_nsec / 1000000;
}

/* Passes the time in a way that is never a stall. */
static void idle(void)
{
    int set = epoll_create1(0);

    CHECK(epoll_wait(set, &(struct epoll_event){0}, 1, (int)milliseconds) == 0);
    close(set);
}

/* It grows the heap as it goes, and those calls must not cut the stall into pieces. */
NAMED void rehash_table(void)
{
    for (long end = now() + milliseconds; now() < end; sbrk(4096))
        for (volatile int i = 0; i < 5000000; i++)
            continue;
}

NAMED void flush_log(void)
{
    CHECK(usleep((useconds_t)milliseconds * 1000) == 0);
}

static void spike(void)
{
    int fd = open("/dev/zero", O_RDWR);
    char byte;

    CHECK(read(fd, &byte, 1) == 1);
    rehash_table();
    CHECK(write(fd, "reply", 5) == 5);
    flush_log();
}

NAMED void tick(void)
{
    for (int i = 0; i < 200; i++)
        flush_log();
}

static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;

NAMED void *update_table(void *none)
{
    pthread_setname_np(pthread_self(), "up\033[2Jdater");
    CHECK(pthread_mutex_lock(&table_lock) == 0);
    return none;
}

static void contend(void)
{
    pthread_t thread;

    pthread_mutex_lock(&table_lock);
    pthread_create(&thread, NULL, update_table, NULL);
    while (*(volatile int *)&table_lock != 2) /* glibc's mark of a waiter */
        sched_yield();
    idle();
    pthread_mutex_unlock(&table_lock);
    pthread_join(thread, NULL);
}

static int listener;
static struct sockaddr_in address = {.sin_family = AF_INET};

static void begin_listening(void)
{
    listener = socket(AF_INET, SOCK_STREAM, 0);
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    CHECK(bind(listener, (struct sockaddr *)&address, sizeof address) == 0);
    CHECK(getsockname(listener, (struct sockaddr *)&address, &(socklen_t){sizeof address}) == 0);
    CHECK(listen(listener, 1) == 0);
}

static int dial(void)
{
    int fd = socket(AF_INET, SOCK_STREAM, 0);

    CHECK(connect(fd, (struct sockaddr *)&address, sizeof address) == 0);
    return fd;
}

static void *serve(void *is_slow)
{
    int client = accept(listener, NULL, NULL);

    for (char byte; read(client, &byte, 1) == 1;) {
        if (is_slow)
            idle();
        CHECK(write(client, &byte, 1) == 1);
    }
    return NULL;
}

NAMED void query_database(int fd, int polls)
{
    char byte = 'q';

    CHECK(write(fd, &byte, 1) == 1);
    if (polls)
        CHECK(poll(&(struct pollfd){fd, POLLIN}, 1, -1) == 1);
    CHECK(read(fd, &byte, 1) == 1);
}

static void ask(void)
{
    pthread_t server;

    begin_listening();
    pthread_create(&server, NULL, serve, "slow");

    int fd = dial();
    query_database(fd, 0);
    query_database(fd, 1);
}

NAMED void run_helper(void)
{
    int ends[2];
    char byte;

    CHECK(pipe(ends) == 0);

    pid_t child = fork();
    if (child == 0) {
        idle();
        close(ends[1]);
        idle();
        _exit(0);
    }
    close(ends[1]);
    CHECK(read(ends[0], &byte, 1) == 0);
    CHECK(waitpid(child, NULL, 0) == child);
}

/* A stop would end this write early. */
NAMED void send_report(void)
{
    static char report[1 << 20];
    int ends[2];

    CHECK(pipe(ends) == 0);
    if (fork() == 0) {
        close(ends[1]);
        idle();
        while (read(ends[0], report, sizeof report) > 0)
            continue;
        _exit(0);
    }
    CHECK(writev(ends[1], &(struct iovec){report, sizeof report}, 1) == sizeof report);
}

static void *await_condition(void *none)
{
    static pthread_cond_t work = PTHREAD_COND_INITIALIZER;

    pthread_mutex_lock(&table_lock);
    pthread_cond_wait(&work, &table_lock);
    return none;
}

static void *await_byte(void *fd)
{
    CHECK(read(*(int *)fd, &(char){0}, 1) == 1);
    return NULL;
}

static void *await_poll(void *fd)
{
    CHECK(poll(&(struct pollfd){*(int *)fd, POLLIN}, 1, -1) == 1);
    return NULL;
}

static void *drive(void *none)
{
    int fd = dial();

    query_database(fd, 0);
    idle();
    query_database(fd, 0);
    return none;
}

static void rest(void)
{
    static int ends[2], fifo;
    pthread_t thread;

    begin_listening();
    CHECK(pipe(ends) == 0 && mkfifo("fifo", 0600) == 0 && (fifo = open("fifo", O_RDWR)) >= 0);
    pthread_create(&thread, NULL, await_condition, NULL);
    pthread_create(&thread, NULL, await_byte, &ends[0]);
    pthread_create(&thread, NULL, await_byte, &fifo);
    pthread_create(&thread, NULL, await_poll, &ends[0]);
    pthread_create(&thread, NULL, serve, NULL);
    pthread_create(&thread, NULL, serve, NULL);
    pthread_create(&thread, NULL, drive, NULL);
    pthread_join(thread, NULL);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*play)(void);
    } scenes[] = {{"spike", spike},       {"tick", tick},        {"contend", contend}, {"ask", ask},
                  {"helper", run_helper}, {"send", send_report}, {"rest", rest}};

    CHECK(argc == 3);
    closefrom(3);
    for (int i = 0; i < 300; i++) /* enough for --fast to take over */
        getppid();
    milliseconds = strtol(argv[2], NULL, 10);
    for (size_t i = 0; i < sizeof scenes / sizeof *scenes; i++)
        if (strcmp(argv[1], scenes[i].name) == 0)
            scenes[i].play();
    return 0;
}
