/* confine SYSCALLS COMMAND...: runs it with those refused, as a container's seccomp profile does.
 */
#include "../../torture/filter.h"

#define REFUSE(name) \
    WHEN(SYS_##name, strstr(argv[1], #name) ? SECCOMP_RET_ERRNO | EPERM : SECCOMP_RET_ALLOW)

int main(int argc, char **argv)
{
    CHECK(argc > 2);
    INSTALL_FILTER(REFUSE(kcmp), REFUSE(openat2), REFUSE(perf_event_open), REFUSE(pidfd_getfd),
                   REFUSE(pidfd_open), REFUSE(process_vm_readv), REFUSE(process_vm_writev),
                   REFUSE(ptrace), REFUSE(setns), OTHERWISE(SECCOMP_RET_ALLOW));
    execvp(argv[2], argv + 2);
    return 127;
}
