/* Finds out whether this system has what the engine cannot do without. */
#include "engine/internal.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/wait.h>

/* The kernel looks at a request only once it has a stopped tracee. */
struct error *support_check_on(pid_t child)
{
    struct __ptrace_syscall_info info;
    siginfo_t stop;

    if (TEMP_FAILURE_RETRY(waitid(P_PID, (id_t)child, &stop, WEXITED | WNOWAIT | __WALL)) != 0 ||
        ptrace(PTRACE_GET_SYSCALL_INFO, child, sizeof info, &info) > 0 || errno == ESRCH)
        return NULL;
    ptrace(PTRACE_DETACH, child, NULL, NULL);
    return error_new("this kernel has no PTRACE_GET_SYSCALL_INFO; trace needs Linux 5.3 or later");
}

/* A child that cannot be made or traced proves nothing, and the attach says why. */
struct error *support_check(void)
{
    static bool has_passed;
    struct error *error = NULL;
    int ends[2];

    if (has_passed || pipe2(ends, O_CLOEXEC) != 0)
        return NULL;

    pid_t child = fork();
    if (child == 0) {
        close(ends[1]);
        _exit((int)read(ends[0], &(char){0}, 1)); /* which returns if we die */
    }
    if (child > 0 && ptrace(PTRACE_SEIZE, child, NULL, NULL) == 0 &&
        ptrace(PTRACE_INTERRUPT, child, NULL, NULL) == 0)
        error = support_check_on(child);
    close(ends[0]);
    close(ends[1]);
    if (child > 0) {
        kill(child, SIGKILL);
        for (int status; TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) > 0 && WIFSTOPPED(status);)
            continue;
    }
    has_passed = !error;
    return error;
}
