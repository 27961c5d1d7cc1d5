/* The calls that busy programs make, made for real. None of them may need a stop. */
#include "desc/lookup.h"
#include "trial.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/uio.h>

#define WORD(value) ((uint64_t)(uintptr_t)(value))

enum { KERNEL_SIGSET_SIZE = 8 };

static uint64_t make_syscall(const struct trial *trial)
{
    const uint64_t *words = trial->arguments;
    long result = syscall(abi_syscall_number(abis, trial->desc->name), words[0], words[1], words[2],
                          words[3], words[4], words[5]);
    return (uint64_t)(result == -1 ? -errno : result);
}

/* Some machines lack the older calls. */
static void check(const char *name, const char *expected, const uint64_t *arguments)
{
    struct trial trial = {.desc = abi_syscall_by_name(abis, name),
                          .options = {.string_limit = 32, .all_fields = true},
                          .perform = make_syscall};

    if (abi_syscall_number(abis, name) < 0 && strstr("poll select epoll_wait stat", name))
        return;
    memcpy(trial.arguments, arguments, sizeof trial.arguments);
    if (!trial_plan_and_run(trial))
        fail_msg("the plan of %s gave up", name);
    if (!strstr(trial_text(), expected))
        fail_msg("%s lacks %s: %s", name, expected, trial_text());
}

#define CHECK(name, expected, ...) \
    check(name, expected, (const uint64_t[CAPTURE_ARGUMENTS]){__VA_ARGS__})

static char room[4096];

TEST(files_are_captured)
{
    auto_close int file = memfd_create("plan", 0), directory = open("/", O_DIRECTORY);
    struct iovec given[] = {{"ab", 2}, {"cde", 3}}, taken[] = {{room, 3}, {room + 3, 99}};
    struct flock lock = {.l_type = F_WRLCK};

    CHECK("write", "\"hello\"", file, WORD("hello"), 5);
    CHECK("writev", "iov_base=\"cde\"", file, WORD(given), 2);
    CHECK("pread64", "\"helloabcde\"", file, WORD(room), sizeof room, 0);
    CHECK("lseek", "SEEK_SET", file, 0, SEEK_SET);
    CHECK("read", "\"he\"", file, WORD(room), 2);
    CHECK("readv", "iov_base=\"abcde\"", file, WORD(taken), 2);
    CHECK("readv", "errno 9", -1, WORD(taken), 2);
    CHECK("openat", "\"/no/such/file\"", AT_FDCWD, WORD("/no/such/file"), O_RDONLY);
    CHECK("fstat", "st_size=10", file, WORD(room));
    CHECK("stat", "S_IFDIR", WORD("/"), WORD(room));
    CHECK("newfstatat", "S_IFDIR", AT_FDCWD, WORD("/"), WORD(room), 0);
    CHECK("statx", "stx_size=10", file, WORD(""), AT_EMPTY_PATH, STATX_ALL, WORD(room));
    CHECK("getdents64", " entries */", directory, WORD(room), sizeof room);
    CHECK("utimensat", "UTIME_OMIT", file, 0, WORD(((struct timespec[]){{1}, {0, UTIME_OMIT}})));
    CHECK("fcntl", "flags O_RDWR", file, F_GETFL);
    CHECK("fcntl", "FD_CLOEXEC", file, F_SETFD, FD_CLOEXEC);
    CHECK("fcntl", "l_type=F_WRLCK", file, F_SETLK, WORD(&lock));
    CHECK("fcntl", "l_type=F_UNLCK", file, F_GETLK, WORD(&lock));
    CHECK("ioctl", "FIONREAD|, [0]", file, FIONREAD, WORD(room));
    CHECK("ioctl", "FIONBIO, [1]", file, FIONBIO, WORD(&(int){1}));
    CHECK("ioctl", "TCGETS", file, TCGETS, WORD(room));
    CHECK("ioctl", "TIOCGWINSZ", file, TIOCGWINSZ, WORD(room));
}

TEST(connections_are_captured)
{
    auto_close int server = socket(AF_INET, SOCK_STREAM, 0);
    auto_close int client = socket(AF_INET, SOCK_STREAM, 0);
    struct sockaddr_in address = {AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t length = sizeof address;

    CHECK("setsockopt", "SO_REUSEADDR, [1]", server, SOL_SOCKET, SO_REUSEADDR, WORD(&(int){1}), 4);
    CHECK("setsockopt", "TCP_NODELAY, [1]", client, SOL_TCP, TCP_NODELAY, WORD(&(int){1}), 4);
    CHECK("setsockopt", "l_onoff=1", client, SOL_SOCKET, SO_LINGER, WORD(&(struct linger){1}), 8);
    CHECK("setsockopt", "SO_RCVTIMEO", client, SOL_SOCKET, SO_RCVTIMEO, WORD(&(struct timeval){9}),
          sizeof(struct timeval));
    CHECK("bind", "127.0.0.1", server, WORD(&address), length);
    CHECK("listen", "= 0", server, 1);
    CHECK("getsockname", "127.0.0.1", server, WORD(&address), WORD(&length));
    CHECK("connect", "= 0 errno 0", client, WORD(&address), length);
    CHECK("accept4", "[128 => 16]", server, WORD(room), WORD(&(int){128}), SOCK_CLOEXEC);
    CHECK("accept", "NULL", client, 0, 0);
    CHECK("getpeername", "127.0.0.1", client, WORD(room), WORD(&(int){128}));
    CHECK("getsockopt", "SO_ERROR|, [0]", client, SOL_SOCKET, SO_ERROR, WORD(room),
          WORD(&(int){4}));
    CHECK("getsockopt", "TCP_INFO", client, SOL_TCP, TCP_INFO, WORD(room), WORD(&(int){104}));
}

TEST(messages_are_captured)
{
    auto_close int fd = socket(AF_INET, SOCK_DGRAM, 0);
    struct sockaddr_in address = {AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t length = sizeof address;
    struct iovec given = {"ping", 4}, taken = {room, 100};
    struct mmsghdr sent = {{&address, length, &given, 1}};
    struct mmsghdr received = {{room + 128, 128, &taken, 1, room + 256, 128}};

    assert_int_equal(bind(fd, (struct sockaddr *)&address, length), 0);
    assert_int_equal(getsockname(fd, (struct sockaddr *)&address, &length), 0);
    assert_int_equal(setsockopt(fd, SOL_IP, IP_PKTINFO, &(int){1}, sizeof(int)), 0);
    CHECK("recvmsg", "errno 11", fd, WORD(&received), MSG_DONTWAIT);
    CHECK("sendto", "\"one\"", fd, WORD("one"), 3, 0, WORD(&address), length);
    CHECK("recvfrom", "\"one\"", fd, WORD(room), 100, 0, WORD(room + 128), WORD(&(int){128}));
    CHECK("sendmsg", "\"ping\"", fd, WORD(&sent), 0);
    CHECK("recvmsg", "ipi_addr=inet_addr(\"127.0.0.1\")", fd, WORD(&received), 0);
    CHECK("sendmmsg", "msg_len=4", fd, WORD(&sent), 1, 0);
    CHECK("recvmmsg", "\"ping\"", fd, WORD(&received), 1, 0, 0);
}

TEST(waits_are_captured)
{
    auto_close int fd = socket(AF_INET, SOCK_DGRAM, 0), epoll = epoll_create1(0);
    struct pollfd polled = {fd, POLLOUT};
    struct timespec brief = {0, 1};
    uint64_t mask = 1 << (SIGINT - 1);
    fd_set set;

    FD_ZERO(&set);
    FD_SET(fd, &set);
    CHECK("poll", "revents=POLLOUT", WORD(&polled), 1, -1);
    CHECK("ppoll", "left {", WORD(&polled), 1, WORD(&(struct timespec){9}), WORD(&mask),
          KERNEL_SIGSET_SIZE);
    CHECK("select", "out [", fd + 1, 0, WORD(&set), 0, WORD(&(struct timeval){9}));
    CHECK("pselect6", "out [", fd + 1, 0, WORD(&set), 0, 0,
          WORD(((uint64_t[]){WORD(&mask), KERNEL_SIGSET_SIZE})));
    CHECK("epoll_ctl", "EPOLLOUT", epoll, EPOLL_CTL_ADD, fd, WORD(&(struct epoll_event){EPOLLOUT}));
    CHECK("epoll_wait", "EPOLLOUT", epoll, WORD(room), 8, -1);
    CHECK("epoll_pwait", "EPOLLOUT", epoll, WORD(room), 8, -1, WORD(&mask), KERNEL_SIGSET_SIZE);
    CHECK("futex", "FUTEX_WAKE_PRIVATE", WORD(&(int){0}), FUTEX_WAKE_PRIVATE, 1);
    CHECK("futex", "tv_nsec=1}", WORD(&(int){0}), FUTEX_WAIT_BITSET_PRIVATE, 0, WORD(&brief), 0,
          FUTEX_BITSET_MATCH_ANY);
    CHECK("nanosleep", "tv_nsec=1}", WORD(&brief), WORD(room));
    CHECK("clock_nanosleep", "tv_nsec=1}", CLOCK_MONOTONIC, 0, WORD(&brief), WORD(room));
    CHECK("io_uring_enter", "[INT]", -1, 0, 1, 1, WORD(&mask), KERNEL_SIGSET_SIZE);
}

TEST(the_state_of_a_process_is_captured)
{
    pid_t child = fork();

    if (child == 0)
        _exit(3);
    assert_true(child > 0);
    CHECK("wait4", "WEXITSTATUS(s) == 3", child, WORD(&(int){0}), 0, WORD(room));
    CHECK("rt_sigprocmask", "SIG_BLOCK, []|, [", SIG_BLOCK, WORD(&(uint64_t){0}), WORD(room),
          KERNEL_SIGSET_SIZE);
    CHECK("rt_sigaction", "sa_handler=", SIGUSR1, 0, WORD(room), KERNEL_SIGSET_SIZE);
    CHECK("clock_gettime", "tv_sec=", CLOCK_REALTIME, WORD(room));
    CHECK("gettimeofday", "tv_usec=", WORD(room), 0);
    CHECK("getrusage", "ru_utime=", RUSAGE_SELF, WORD(room));
    CHECK("prlimit64", "rlim_cur=", 0, RLIMIT_NOFILE, 0, WORD(room));
    CHECK("sched_getaffinity", "|, [", 0, sizeof room, WORD(room));
    CHECK("getrandom", "\"\\x", WORD(room), 8, 0);
    CHECK("mmap", "MAP_ANONYMOUS", 0, 0, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static uint64_t return_context(const struct trial *trial)
{
    return WORD(trial->context);
}

/* words: the arguments, which may go on past the registers. */
static void check_function(const char *name, const char *expected, const void *result,
                           const uint64_t *words)
{
    struct trial trial = {
        .desc = abi_function(abis, "libc.so.6", name) ?: abi_function(abis, "libm.so.6", name),
        .is_function = true,
        .options = {.string_limit = 32},
        .stack_pointer = WORD(words + CAPTURE_ARGUMENTS) - CAPTURE_STACK_ARGUMENTS,
        .perform = return_context,
        .context = (void *)result};

    memcpy(trial.arguments, words, sizeof trial.arguments);
    if (!trial_plan_and_run(trial))
        fail_msg("the plan of %s gave up", name);
    if (!strstr(trial_text(), expected))
        fail_msg("%s lacks %s: %s", name, expected, trial_text());
}

#define CHECK_FUNCTION(name, expected, result, ...) \
    check_function(name, expected, result, (const uint64_t[MAX_ARGUMENT_WORDS]){__VA_ARGS__})

TEST(functions_are_captured)
{
    CHECK_FUNCTION("strlen", "\"four\"", NULL, WORD("four"));
    CHECK_FUNCTION("getenv", "= \"/home\"", "/home", WORD("HOME"));
    CHECK_FUNCTION("fopen", "errno 20", NULL, WORD("a/b"), WORD("r"));
    CHECK_FUNCTION("pow", "0.5, 1.5| = 100.1", NULL, 0);
    CHECK_FUNCTION("printf", "7, \"seven\"", NULL, WORD("%d %s\n"), 7, WORD("seven"));
    CHECK_FUNCTION("printf", "2, \"ab\", 0.5, 3, 4, 5, \"far\", 'x'", NULL,
                   WORD("%.*s %5.2f %% %ld %zu %hhd %-9s %c"), 2, WORD("abcdef"), 3, 4, 5,
                   WORD("far"), 'x');
    CHECK_FUNCTION("printf", "7.5, 0.0, \"after\"", NULL, WORD("%d%d%d%d%d %f%f%f%f%f%f%f%f %f %s"),
                   1, 2, 3, 4, 5, 0, WORD("after"));
}

int run_ordinary_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(files_are_captured),
        cmocka_unit_test(connections_are_captured),
        cmocka_unit_test(messages_are_captured),
        cmocka_unit_test(waits_are_captured),
        cmocka_unit_test(the_state_of_a_process_is_captured),
        cmocka_unit_test(functions_are_captured),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
