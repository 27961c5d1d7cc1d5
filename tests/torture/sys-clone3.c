/* clone3, whose flags are in memory: with no exit signal, with a pidfd, and with CLONE_UNTRACED,
 * which the tracer must clear without either side seeing that it did. */
#include "sys.h"
#include <linux/sched.h>

enum { EACH = 20 };

static void run_child(uint64_t flags, uint64_t exit_signal)
{
    int pidfd = -1;
    volatile struct clone_args args = {
        .flags = flags, .exit_signal = exit_signal, .pidfd = (uintptr_t)&pidfd};
    long pid = syscall(SYS_clone3, &args, sizeof args);

    CHECK(pid >= 0 && args.flags == flags);
    if (pid == 0) {
        markers(EACH);
        _exit(9);
    }
    CHECK((pidfd >= 0) == !!(flags & CLONE_PIDFD));
    wait_exit((pid_t)pid, 9);
}

int main(void)
{
    if (syscall(SYS_clone3, NULL, 0) == -1 && errno == ENOSYS)
        return expect(0); /* a sandbox hides it */
    run_child(0, SIGCHLD);
    run_child(0, 0);
    run_child(CLONE_PIDFD | CLONE_CLEAR_SIGHAND, SIGCHLD);
    run_child(CLONE_VFORK, SIGCHLD);
    run_child(CLONE_UNTRACED, SIGCHLD);
    return expect(5L * EACH);
}
