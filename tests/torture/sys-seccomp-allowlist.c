/* A tight sandbox: anything but the marker call, write and exit_group kills the
 * process, so a tracer can neither inject calls nor make its own from inside. */
#include "filter.h"
#include "sys.h"

enum { CALLS = 5000 };

int main(void)
{
    char line[32];
    int length = snprintf(line, sizeof line, "expect %d\n", CALLS);

    INSTALL_FILTER(WHEN(SYS_getppid, SECCOMP_RET_ALLOW), WHEN(SYS_write, SECCOMP_RET_ALLOW),
                   WHEN(SYS_exit_group, SECCOMP_RET_ALLOW), OTHERWISE(SECCOMP_RET_KILL_PROCESS));
    markers(CALLS);
    _exit(write(1, line, length) != length);
}
