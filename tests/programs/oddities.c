/* oddities NAME: does one unusual thing that a test needs. */
#include "../torture/filter.h"
#include <sys/ptrace.h>
#include <sys/uio.h>

/* Numbers and bytes that JSON cannot hold as they are. */
static int awkward_values(char **rest)
{
    int fd = memfd_create("awkward", 0);

    CHECK(open("caf\xe9 \"\\\n\x1b[31m", O_RDONLY) == -1);
    CHECK(syscall(SYS_write, fd, 1L, 5) == -1);
    CHECK(lseek(fd, (1LL << 60) + 1, SEEK_SET) > 0);
    CHECK(prctl(PR_SET_NAME, "\x1b[2J\xff", 0, 0, 0) == 0);
    CHECK(close(fd) == 0);
    return 0;
}

static int huge_lengths(char **rest)
{
    enum { SIZE = 1 << 30, VECTORS = 1 << 20 };
    char *zeros = mmap(NULL, SIZE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    struct iovec *vectors = calloc(VECTORS, sizeof *vectors);

    CHECK(zeros != MAP_FAILED && vectors);
    for (int i = 0; i < VECTORS; i++)
        vectors[i] = (struct iovec){zeros, SIZE};
    syscall(SYS_write, -1, zeros, SIZE_MAX);
    syscall(SYS_writev, -1, vectors, VECTORS);
#ifdef SYS_poll
    syscall(SYS_poll, zeros, UINT32_MAX, 0);
#endif
    free(vectors);
    return 0;
}

static int trace_own_child(char **rest)
{
    pid_t pid = fork_child();
    int status;

    if (pid == 0)
        _exit(ptrace(PTRACE_TRACEME, 0, NULL, NULL) != 0);
    CHECK(waitpid(pid, &status, 0) == pid);
    return WEXITSTATUS(status);
}

static int enter_strict_mode(char **rest)
{
    int failed = prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT, 0, 0, 0) != 0;

    return (int)syscall(SYS_exit, failed);
}

/* Runs a command as a container runtime would, under a filter of its own. */
static int sandboxed(char **rest)
{
    INSTALL_FILTER(WHEN(SYS_acct, SECCOMP_RET_ERRNO | EPERM), OTHERWISE(SECCOMP_RET_ALLOW));
    execvp(rest[0], rest);
    return 1;
}

/* Runs a command without the pidfds of threads, or the ioctl that translates a pid. */
static int on_old_kernel(char **rest)
{
    const uint32_t translate_pid = 0x8004b706;

    INSTALL_FILTER(WHEN(SYS_pidfd_open, SECCOMP_RET_ERRNO | EINVAL),
                   BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_ioctl, 0, 3),
                   BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[1])),
                   WHEN(translate_pid, SECCOMP_RET_ERRNO | ENOTTY), OTHERWISE(SECCOMP_RET_ALLOW));
    execvp(rest[0], rest);
    return 1;
}

static int x32_call(char **rest)
{
    syscall(0x40000000 | SYS_getpid);
    return 0;
}

static void *say(void *text)
{
    CHECK(puts(text) >= 0 && fflush(stdout) == 0);
    return NULL;
}

static int become_undumpable(char **rest)
{
    CHECK(prctl(PR_SET_DUMPABLE, 0, 0, 0, 0) == 0);
    pid_t pid = fork_child();
    if (pid == 0)
        _exit(say("child") != NULL);
    wait_exit(pid, 0);
    return join_thread(start_thread(say, "thread")) != NULL;
}

static int compare_bytes(const void *a, const void *b)
{
    return *(const char *)a - *(const char *)b;
}

/* memcpy and memmove share their code, and qsort and strdup end in tail calls. */
static int aliases(char **rest)
{
    static char text[16] = "abcdefgh";
    size_t length = strlen(rest[0]);

    memcpy(text + 8, rest[0], length);
    memmove(text + 1, text, length);
    qsort(text, length, 1, compare_bytes);
    static char *volatile copy;
    copy = strdup(text);
    return !copy;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        int (*run)(char **rest);
    } oddities[] = {{"awkward-values", awkward_values},
                    {"huge-lengths", huge_lengths},
                    {"trace-own-child", trace_own_child},
                    {"strict-mode", enter_strict_mode},
                    {"sandboxed", sandboxed},
                    {"old-kernel", on_old_kernel},
                    {"x32-call", x32_call},
                    {"undumpable", become_undumpable},
                    {"aliases", aliases}};

    for (size_t i = 0; argc > 1 && i < sizeof oddities / sizeof *oddities; i++)
        if (strcmp(argv[1], oddities[i].name) == 0)
            return oddities[i].run(argv + 2);
    return 2;
}
