/* Making, replacing and waiting for processes, and their namespaces. */
#include "probe.h"

#include <fcntl.h>
#include <linux/kcmp.h>
#include <linux/sched.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SYS_LISTNS = 470, NO_SUCH_PID = 0x7ffffff0, OWN_PIDFD = 100 };

#define WIDE(pointer) ((uint64_t)(uintptr_t)(pointer))

static const int tids[33] = {0, 1, -1, 77};

static void probe_exec(void)
{
    static const char *list[36];

    for (size_t i = 0; i < COUNT(list) - 1; i++)
        list[i] = i % 2 ? "A=b" : "an argument of more than thirty-two bytes";
    list[COUNT(list) - 4] = unreadable();
    for (size_t count = 0; count < COUNT(list); count += count == 3 ? 28 : 1) {
        const char **tail = list + COUNT(list) - 1 - count;
        PROBE(-ENOENT, SYS_execve, "program", tail, tail);
    }
    for (size_t count = 1; count <= 2; count++) {
        void *unterminated = at_page_end(list, count * sizeof *list);
        PROBE(-EFAULT, SYS_execve, "program", unterminated, unterminated);
    }
    PROBE(-EFAULT, SYS_execve, NULL, NULL, NULL);
    PROBE(-EFAULT, SYS_execve, unreadable(), unreadable(), unreadable());
    for (unsigned long flag = 1; flag; flag <<= 1)
        PROBE(-EINVAL, SYS_execveat, 0, "", NULL, NULL, flag);
    PROBE(-EINVAL, SYS_execveat, DIRTY(AT_FDCWD), "x", list + 34, list + 34, -1L);
}

static void probe_clone(void)
{
    PROBE(7, SYS_fork);
    PROBE(-EAGAIN, SYS_vfork);
    for (unsigned long flag = 1; flag; flag <<= 1) {
        PROBE(7, SYS_clone, flag, 0x1000, tids, 0x2000, 0x3000);
        PROBE(-EINVAL, SYS_clone, flag | SIGCHLD, NULL, tids, NULL, NULL);
    }
    PROBE(7, SYS_clone, 0);
    PROBE(7, SYS_clone, CLONE_SETTLS, NULL, NULL, tids, tids);
    PROBE(7, SYS_clone, -1L, -1L, tids, 0x2000, 0x3000);
    PROBE(7, SYS_clone, CLONE_PARENT_SETTID, NULL, unreadable());
}

static void probe_clone3(void)
{
    struct {
        struct clone_args known;
        uint64_t excess;
    } args = {{0, WIDE(tids), 0x1000, WIDE(tids + 3), SIGCHLD, 0x2000, 0x3000, 0x4000, 0, 0, 0}, 0};

    for (args.known.flags = 1; args.known.flags; args.known.flags <<= 1)
        PROBE(7, SYS_clone3, &args, sizeof args);
    args.known.flags = args.known.exit_signal = args.known.cgroup = args.excess = -1;
    args.known.set_tid = args.known.tls = WIDE(tids);
    args.known.set_tid_size = 3;
    for (size_t size = 60; size <= sizeof args; size += 4) {
        PROBE(7, SYS_clone3, &args, size);
        PROBE(-EINVAL, SYS_clone3, &args, size);
    }
    args.known.flags = args.known.exit_signal = 0;
    for (args.known.set_tid_size = 32; args.known.set_tid_size <= 33; args.known.set_tid_size++)
        PROBE(7, SYS_clone3, &args, sizeof args.known);
    PROBE(7, SYS_clone3, at_page_end(&args, sizeof args.known), sizeof args);
    PROBE(-EFAULT, SYS_clone3, at_page_end(&args, 64), sizeof args.known);
    PROBE(-EFAULT, SYS_clone3, NULL, sizeof args.known);
}

static void probe_wait(void)
{
    static const int statuses[] = {0,    0x100,  0xff00, 0x9,     0x8b,     0x7e,    0x109,
                                   0x80, 0x7f,   0x137f, 0x857f,  0x807f,   0xffff,  0x1ffff,
                                   0xff, 0x13ff, -1,     0x10009, 0x80057f, 0x9057f, 0x7f7f7f7f};
    static const struct rusage usage = {.ru_utime = {1, 2}, .ru_stime = {3, 4}, .ru_maxrss = 5};
    static const siginfo_t nothing;

    for (size_t i = 0; i < COUNT(statuses); i++)
        PROBE(7, SYS_wait4, -1, &statuses[i], 0, NULL);
    for (int event = 1; event <= 8; event++)
        PROBE(7, SYS_wait4, -1, at_page_end(&(int){event << 16 | 0x57f}, sizeof(int)), 0, NULL);
    for (unsigned long option = 1; option; option <<= 1)
        PROBE(0, SYS_wait4, DIRTY(7), statuses, option, &usage);
    PROBE(-ECHILD, SYS_wait4, 0, statuses, -1L, &usage);
    PROBE(7, SYS_wait4, 0, unreadable(), 0, unreadable());
    for (int type = 0; type <= 4; type++)
        PROBE(0, SYS_waitid, DIRTY(type), DIRTY(0), &nothing, WEXITED, NULL);
    PROBE(-ECHILD, SYS_waitid, P_PID, 7, &nothing, WEXITED, &usage);
    PROBE(7, SYS_wait4, 7, NULL, 0, &usage);
    PROBE(0, SYS_waitid, P_ALL, 0, NULL, WEXITED, &usage);
#ifdef SYS_waitpid
    PROBE(7, SYS_waitpid, -1, statuses, WNOHANG);
    PROBE(0, SYS_waitpid, -1, statuses, WNOHANG);
#endif
}

static void probe_identity(void)
{
    static const long calls[] = {SYS_getpid,  SYS_getppid, SYS_gettid,
                                 SYS_getpgrp, SYS_getpgid, SYS_setpgid,
                                 SYS_getsid,  SYS_setsid,  SYS_set_tid_address};

    for (size_t i = 0; i < COUNT(calls); i++) {
        PROBE(7, calls[i], 0, 0);
        PROBE(-ESRCH, calls[i], DIRTY(-5), DIRTY(-6));
    }
    for (int type = 0; type <= 17; type++)
        PROBE(type, SYS_personality, DIRTY(type));
    for (unsigned flag = 0x100; flag; flag <<= 1)
        PROBE(flag | 8, SYS_personality, flag);
    PROBE(0x7fffffff, SYS_personality, 0xffffffff);
}

/* Before the probes begin, since the pid differs from run to run. */
__attribute__((constructor)) static void open_own_pidfd(void)
{
    int pidfd = (int)syscall(SYS_pidfd_open, getpid(), 0);

    dup2(pidfd, OWN_PIDFD);
    close(pidfd);
}

static void probe_other_processes(void)
{
    static const struct kcmp_epoll_slot slot = {0, -1, -1};

    for (unsigned long flag = 1; flag; flag <<= 1) {
        PROBE(0, SYS_pidfd_open, DIRTY(7), flag);
        PROBE(0, SYS_close_range, DIRTY(3), -1L, flag);
    }
    PROBE(-EINVAL, SYS_pidfd_open, -1, -1L);
    PROBE(-EINVAL, SYS_close_range, 0, 0, -1L);
    PROBE(0, SYS_pidfd_getfd, 0, DIRTY(0), DIRTY(1));
    PROBE(-EPERM, SYS_pidfd_getfd, OWN_PIDFD, 0);
    for (int type = 0; type <= KCMP_TYPES; type++)
        PROBE(1, SYS_kcmp, NO_SUCH_PID, DIRTY(NO_SUCH_PID), DIRTY(type), DIRTY(-3), &slot);
}

static void probe_namespaces(void)
{
    static const uint64_t ids[] = {1, 0xf0000000f};
    struct {
        uint32_t size, spare;
        uint64_t ns_id;
        uint32_t ns_type, spare2;
        uint64_t user_ns_id, excess;
    } request = {32, 0, 5, 0, 0, 7, 1};

    for (unsigned long flag = 1; flag; flag <<= 1) {
        PROBE(0, SYS_unshare, flag);
        PROBE(0, SYS_setns, 0, flag);
        request.ns_type = flag;
        PROBE(2, SYS_LISTNS, &request, ids, 4, flag);
    }
    PROBE(-EINVAL, SYS_unshare, -1L);
    PROBE(-EINVAL, SYS_setns, -1, -1L);
    request.spare = request.spare2 = request.ns_type = request.user_ns_id = -1;
    for (request.size = 0; request.size <= sizeof request; request.size += 4)
        PROBE(2, SYS_LISTNS, &request, ids, 1, 0);
    PROBE(-EFAULT, SYS_LISTNS, at_page_end(&request, 8), ids, 0, 0);
    PROBE(-EFAULT, SYS_LISTNS, unreadable(), ids, -1L, 0);
}

void probes(void)
{
    probe_exec();
    probe_clone();
    probe_clone3();
    probe_wait();
    probe_identity();
    probe_other_processes();
    probe_namespaces();
}
