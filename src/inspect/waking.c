#include "inspect/waking.h"

#include "event/named_calls.h"
#include "inspect/snapshot.h"
#include "proc/activity.h"
#include "proc/descriptors.h"
#include "proc/live_source.h"
#include "proc/procfs.h"

#include <limits.h>

static unsigned file_type(const struct thread *thread, const struct call *call)
{
    struct statx file;

    return descriptor_status(thread->tid, (int)call->registers[0], &file) ? file.stx_mode & S_IFMT
                                                                          : 0;
}

static bool is_atomic_write(const struct thread *thread, const struct call *call)
{
    return call_is_one_of(call, "write") && call->registers[2] <= PIPE_BUF &&
           file_type(thread, call) == S_IFIFO;
}

static bool may_be_part_done(const struct call *call)
{
    if (call_is_one_of(call, "recv recvfrom"))
        return call->registers[3] & MSG_WAITALL;
    if (call_is_one_of(call, "recvmsg"))
        return call->registers[2] & MSG_WAITALL;
    if (call_is_one_of(call, "io_getevents io_pgetevents io_pgetevents_time64"))
        return call->registers[1] > 1;
    if (call_is_one_of(call, "io_uring_enter"))
        return call->registers[1] > 0 || call->registers[2] > 1;
    return call_is_one_of(call, "write writev pwritev2 send sendto sendmsg sendmmsg recvmmsg "
                                "recvmmsg_time64 sendfile sendfile64 splice");
}

static bool reads_without_timeout(const struct thread *thread, const struct call *call)
{
    unsigned type = file_type(thread, call);
    auto_close int socket =
        type == S_IFSOCK ? proc_borrow_fd(thread->pid, (int)call->registers[0]) : -1;
    struct timeval timeout;

    return type == S_IFIFO || (getsockopt(socket, SOL_SOCKET, SO_RCVTIMEO, &timeout,
                                          &(socklen_t){sizeof timeout}) == 0 &&
                               timeout.tv_sec == 0 && timeout.tv_usec == 0);
}

static bool goes_on_exactly(const struct thread *thread, const struct call *call)
{
    if (call_is_one_of(call, "epoll_wait epoll_pwait"))
        return (int)call->registers[3] < 0;
    if (call_is_one_of(call, "read readv recv recvfrom recvmsg accept accept4"))
        return reads_without_timeout(thread, call);
    return call_is_one_of(call,
                          "futex futex_time64 futex_waitv futex_wait restart_syscall "
                          "poll ppoll ppoll_time64 select _newselect pselect6 pselect6_time64 "
                          "nanosleep clock_nanosleep clock_nanosleep_time64 "
                          "wait4 waitid waitpid flock fcntl fcntl64 "
                          "pause sigsuspend rt_sigsuspend");
}

static enum waking waking_of(const struct thread *thread, const struct call *call)
{
    if (is_atomic_write(thread, call))
        return WAKING_UNNOTICED;
    if (may_be_part_done(call))
        return WAKING_SHORTENS;
    return goes_on_exactly(thread, call) ? WAKING_UNNOTICED : WAKING_RESTARTS;
}

bool waking_foresee(struct thread thread, const struct abi *abi, enum waking *waking)
{
    struct proc_syscall entry;
    struct live_source live;

    if (!abi || !proc_read_syscall(thread.tid, &entry))
        return false;

    struct snapshot_syscall syscall = {abi, (uint64_t)entry.number};
    memcpy(syscall.arguments, entry.arguments, sizeof entry.arguments);
    live_source_init(&live, &thread);

    struct call call = snapshot_call(&syscall, &live.source);
    *waking = entry.number < 0 ? WAKING_UNNOTICED : waking_of(&thread, &call);
    return true;
}
