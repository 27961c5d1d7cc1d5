/* One thread puts a sandbox on another whose calls are hot. It kills at any call of the agent's
 * own.
 */
#include "../../torture/filter.h"
#include "../../torture/sys.h"
#include <sys/socket.h>

enum { EACH = 500 };

static _Atomic long calls, is_sandboxed;

static void *work(void *arg)
{
    int fds[2];
    char byte = 0;

    CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, fds) == 0);
    for (int after = 0; after < EACH; after += is_sandboxed != 0) {
        CHECK(send(fds[0], &byte, 1, 0) == 1 && recv(fds[1], &byte, 1, 0) == 1);
        markers(1);
        calls++;
    }
    return arg;
}

int main(void)
{
    struct sock_filter code[] = {LOAD_NUMBER, WHEN(SYS_getsockopt, SECCOMP_RET_KILL_PROCESS),
                                 WHEN(SYS_getpid, SECCOMP_RET_KILL_PROCESS),
                                 OTHERWISE(SECCOMP_RET_ALLOW)};
    struct sock_fprog program = {sizeof code / sizeof *code, code};

    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);

    pthread_t thread = start_thread(work, NULL);
    while (calls < EACH)
        usleep(100);
    CHECK(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC, &program) == 0);
    is_sandboxed = 1;
    join_thread(thread);
    return expect(calls);
}
