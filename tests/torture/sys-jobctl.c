/* Job control: a two-thread child must really stop on SIGSTOP and SIGTSTP, stay
 * stopped, and resume on SIGCONT, with both changes reported to its parent. */
#include "sys.h"

enum { ROUNDS = 6, EACH = 10 };

static struct {
    _Atomic int progress, continued, quit;
} * shared;

static void on_continue(int sig, siginfo_t *info, void *context)
{
    markers(EACH);
    shared->continued++;
}

static void *work(void *arg)
{
    while (!shared->quit) {
        shared->progress++;
        usleep(200);
    }
    return arg;
}

static void stop_and_continue(pid_t pid, int sig)
{
    int status, continued = shared->continued;

    CHECK(kill(pid, sig) == 0);
    CHECK(waitpid(pid, &status, WUNTRACED) == pid);
    CHECK(WIFSTOPPED(status) && WSTOPSIG(status) == sig);
    int frozen = shared->progress;
    usleep(10000);
    CHECK(shared->progress == frozen);

    CHECK(kill(pid, SIGCONT) == 0);
    CHECK(waitpid(pid, &status, WCONTINUED) == pid && WIFCONTINUED(status));
    while (shared->continued == continued || shared->progress == frozen)
        usleep(200);
}

int main(void)
{
    shared = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    CHECK(shared != MAP_FAILED);

    pid_t pid = fork_child();
    if (pid == 0) {
        CHECK(setpgid(0, 0) == 0); /* an orphaned group would discard SIGTSTP */
        signal(SIGTSTP, SIG_DFL);
        on_signal(SIGCONT, on_continue, 0);
        pthread_t thread = start_thread(work, NULL);
        work(NULL);
        join_thread(thread);
        _exit(0);
    }
    while (shared->progress == 0)
        usleep(200);
    for (int i = 0; i < ROUNDS; i++)
        stop_and_continue(pid, i % 2 ? SIGTSTP : SIGSTOP);
    shared->quit = 1;
    wait_exit(pid, 0);
    CHECK(shared->continued == ROUNDS);
    return expect(ROUNDS * EACH);
}
