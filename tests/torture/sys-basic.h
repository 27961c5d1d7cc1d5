/* Workload for the programs that differ only in how they are built: marker
 * calls from a constructor, main, a thread, a handler and a child. */
#include "sys.h"

enum { EACH = 100, PLACES = 5 };

static volatile sig_atomic_t handled;

__attribute__((constructor)) static void before_main(void)
{
    markers(EACH);
}

static void *in_thread(void *arg)
{
    markers(EACH);
    return arg;
}

static void in_handler(int sig, siginfo_t *info, void *context)
{
    markers(EACH);
    handled++;
}

static int basic_workload(void)
{
    pid_t parent = getpid();

    markers(EACH);
    join_thread(start_thread(in_thread, NULL));
    on_signal(SIGUSR1, in_handler, 0);
    CHECK(raise(SIGUSR1) == 0 && handled == 1);

    pid_t pid = fork_child();
    if (pid == 0) {
        for (int i = 0; i < EACH; i++)
            CHECK(syscall(SYS_getppid) == parent);
        _exit(0);
    }
    wait_exit(pid, 0);
    return expect(EACH * PLACES);
}
