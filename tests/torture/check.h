/* Self-check support shared by every program in the corpus. */
#ifndef CHECK_H
#define CHECK_H

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define PAGE 4096
#define SELF "/proc/self/exe"

#define CHECK(cond) ((cond) ? (void)0 : fail(__FILE__, __LINE__, #cond))

__attribute__((noreturn)) static inline void fail(const char *file, int line, const char *cond)
{
    dprintf(2, "%s:%d: check failed: %s (errno %d)\n", file, line, cond, errno);
    _exit(1);
}

/* Prints the closing line and returns the exit status. */
static inline int expect(long n)
{
    printf("expect %ld\n", n);
    return fflush(stdout) != 0;
}

/* A fork whose child does not linger when the parent fails a check. */
static inline pid_t fork_child(void)
{
    pid_t pid = fork();
    CHECK(pid >= 0);
    if (pid == 0)
        prctl(PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0);
    return pid;
}

static inline void wait_exit(pid_t pid, int code)
{
    int status;
    CHECK(waitpid(pid, &status, __WALL) == pid);
    CHECK(WIFEXITED(status) && WEXITSTATUS(status) == code);
}

static inline void wait_killed(pid_t pid, int sig)
{
    int status;
    CHECK(waitpid(pid, &status, __WALL) == pid);
    CHECK(WIFSIGNALED(status) && WTERMSIG(status) == sig);
}

static inline pthread_t start_thread(void *(*fn)(void *), void *arg)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, fn, arg) == 0);
    return thread;
}

static inline void *join_thread(pthread_t thread)
{
    void *result;
    CHECK(pthread_join(thread, &result) == 0);
    return result;
}

static inline void on_signal(int sig, void (*fn)(int, siginfo_t *, void *), int flags)
{
    struct sigaction sa;
    memset(&sa, 0, sizeof sa);
    sa.sa_sigaction = fn;
    sa.sa_flags = SA_SIGINFO | flags;
    CHECK(sigaction(sig, &sa, NULL) == 0);
}

/* SIGALRM after first_us, then every every_us. Zero disables either. */
static inline void set_timer(long first_us, long every_us)
{
    struct itimerval timer = {{0, every_us}, {0, first_us}};
    CHECK(setitimer(ITIMER_REAL, &timer, NULL) == 0);
}

/* Writable memory with an inaccessible page on each side. */
static inline char *map_guarded(size_t size)
{
    char *p = (char *)mmap(NULL, size + 2 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(p != MAP_FAILED);
    CHECK(mprotect(p + PAGE, size, PROT_READ | PROT_WRITE) == 0);
    return p + PAGE;
}

#endif
