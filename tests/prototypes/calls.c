/* Calls of the C library whose arguments take more than a number or a string to show.
 * calls.expected has the lines that they should give, on every ABI. */
#include <arpa/inet.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <glob.h>
#include <locale.h>
#include <math.h>
#include <netdb.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <syslog.h>
#include <time.h>
#include <unistd.h>
#include <wchar.h>

/* Calls that have no effect would be left out. */
static volatile uintptr_t kept;

/* NOLINTBEGIN(bugprone-unused-return-value,clang-diagnostic-unused-value): the trace has them. */
static void strings(void)
{
    char text[8], *rest, fields[] = "a:b";
    wchar_t character;

    strtoll("-5000000000 apples", &rest, 10);
    strtod("2.5e3x", &rest);
    snprintf(text, sizeof text, "%s=%d", "answer", 42);
    rest = fields;
    strsep(&rest, ":");
    kept = (uintptr_t)memchr("abc", '\n', 3);
    setlocale(LC_CTYPE, "C");
    mbrtowc(&character, "a", 1, NULL);
    mbrtowc(&character, "", 0, NULL);
    kept = (uintptr_t)wcslen(L"aé€\U0001f600");
    kept = (uintptr_t)wcsncmp(L"abcdef", L"abcxyz", 2);
    kept = (uintptr_t)wcslen(L"a wide string that is longer than the limit");
    kept = (uintptr_t)wcsnlen(L"abc", 0);
}

static void files(void)
{
    struct stat status;
    struct stat64 wide_status;
    struct flock lock = {.l_type = F_WRLCK, .l_start = 1, .l_len = 2};
    char first[3], second[8];
    int count;

    mkdir("made", 0755);
    int fd = open("made/file", O_RDWR | O_CREAT, 0600);
    writev(fd, (struct iovec[]){{"one\n", 4}, {"two", 3}}, 2);
    fstat(fd, &status);
    stat64("made/file", &wide_status);
    stat("missing", &status);
    lseek64(fd, 5000000000, SEEK_SET);
    lseek(fd, 0, SEEK_SET);
    ioctl(fd, FIONREAD, &count);
    ioctl(fd, FIOCLEX);
    readv(fd, (struct iovec[]){{first, sizeof first}, {second, sizeof second}}, 2);
    pread64(fd, second, sizeof second, 4);
    fcntl(fd, F_GETFD);
    fcntl(fd, F_SETFL, O_NONBLOCK);
    fcntl(fd, F_SETLK, &lock);
    fcntl(-1, F_GETFL);
    mmap(NULL, 0, PROT_READ, MAP_PRIVATE, fd, 0);
    close(fd);
}

static void streams(void)
{
    char *line = NULL, buffer[8];
    size_t capacity = 0;
    glob_t matches;

    FILE *stream = fopen("made/file", "r");
    getline(&line, &capacity, stream);
    fread(buffer, 1, sizeof buffer, stream);
    fgets(buffer, sizeof buffer, stream);
    getline(&line, &capacity, stream);
    fwrite("x", 1, 1, stream);
    fclose(stream);
    glob("made/*", GLOB_MARK, NULL, &matches);
}

static void sockets(void)
{
    struct addrinfo hints = {.ai_flags = AI_NUMERICHOST, .ai_family = AF_INET}, *addresses;
    struct in6_addr address;
    socklen_t length = sizeof(int);
    char buffer[8];
    fd_set set = {0};
    int fds[2], type;

    getaddrinfo("127.0.0.1", "80", &hints, &addresses);
    getaddrinfo("no number", NULL, &hints, &addresses);
    gethostbyname("127.0.0.1");
    inet_pton(AF_INET6, "0::0:1", &address);
    socketpair(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0, fds);
    getsockopt(fds[0], SOL_SOCKET, SO_TYPE, &type, &length);
    send(fds[0], "hello", 5, MSG_NOSIGNAL);
    poll(&(struct pollfd){.fd = fds[1], .events = POLLIN}, 1, 0);
    set.fds_bits[0] = 1 << fds[0] | 1 << fds[1];
    select(fds[1] + 1, &set, NULL, NULL, NULL);
    recvmsg(fds[1], &(struct msghdr){.msg_iov = &(struct iovec){buffer, 8}, .msg_iovlen = 1}, 0);
    recv(fds[1], buffer, sizeof buffer, MSG_DONTWAIT);
}

static void process(void)
{
    struct sigaction action = {.sa_handler = SIG_IGN, .sa_flags = SA_RESTART};
    pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    struct timespec left;
    struct tm date;

    sigaddset(&action.sa_mask, SIGTERM);
    sigaction(SIGUSR1, &action, NULL);
    signal(SIGUSR1, SIG_DFL);
    signal(SIGKILL, SIG_IGN);
    pthread_mutex_trylock(&mutex);
    pthread_mutex_trylock(&mutex);
    localtime_r(&(time_t){86400}, &date);
    nanosleep(&(struct timespec){.tv_sec = -1}, &left);
    syscall(SYS_sched_yield);
    dlopen("./missing.so", RTLD_NOW | RTLD_GLOBAL);
    dlsym(RTLD_NEXT, "no_such_symbol");
    openlog("calls", LOG_PID, LOG_LOCAL0);
}

static void mathematics(void)
{
    double whole;
    int exponent;

    pow(2, 0.5);
    fmaf(1.5F, 2, 0.25F);
    ldexp(0.75, 4);
    frexp(12, &exponent);
    modf(-2.25, &whole);
    llround(5e9);
}
/* NOLINTEND(bugprone-unused-return-value,clang-diagnostic-unused-value) */

int main(void)
{
    close_range(3, ~0U, 0);
    strings();
    files();
    streams();
    sockets();
    process();
    mathematics();
    _exit(0);
}
