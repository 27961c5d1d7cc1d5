/* Sending, blocking, handling and waiting for signals. */
#include "probe.h"

#include <linux/audit.h>
#include <signal.h>
#include <stdbool.h>
#include <string.h>

enum { SET_SIZE = 8, SIGINFO_INTS = 32, RESTORER_FLAG = 0x4000000 };

/* Where siginfo's union begins, in ints. */
#define DETAILS (sizeof(long) == 8 ? 4 : 3)

/* On 32 bits, only the older oracle knows the layout, and it has no names for the later codes. */
#define LAST_CODE (sizeof(long) == 8 ? 16 : 9)

/* Under -X verbose, the oracle dies of a set that lists many more signals than these do. */
static const uint64_t sets[] = {0, 0x200000001, 0xfffff, 0x3ffffffffff, ~0x40100ULL, ~0ULL};

static void probe_sending(void)
{
    static const siginfo_t info = {.si_signo = SIGUSR1, .si_code = SI_QUEUE};

    for (int signal = -1; signal <= 65; signal++)
        PROBE(0, SYS_kill, DIRTY(-7), DIRTY(signal));
    PROBE(0, SYS_tkill, DIRTY(7), DIRTY(SIGHUP));
    PROBE(0, SYS_tgkill, DIRTY(7), DIRTY(8), DIRTY(SIGHUP));
    PROBE(0, SYS_rt_tgsigqueueinfo, DIRTY(7), DIRTY(8), DIRTY(SIGHUP), &info);
    PROBE(-EFAULT, SYS_rt_sigqueueinfo, 7, 0, at_page_end(&info, sizeof info - 1));
    PROBE(0, SYS_pidfd_send_signal, 0, SIGUSR1, &info, -1L);
    for (unsigned long flag = 1; flag; flag <<= 1)
        PROBE(0, SYS_pidfd_send_signal, 0, SIGTERM, NULL, flag);
}

static void probe_info(int signal, int error, int code, const int details[8])
{
    int info[SIGINFO_INTS] = {signal, error, code};

    memcpy(info + DETAILS, details, 8 * sizeof *details);
    PROBE(0, SYS_rt_sigqueueinfo, 7, 0, at_page_end(info, sizeof info));
}

/* conda-forge's 7.2 was built without these. The 32-bit probes cover them. */
static bool oracle_lacks(int signal, int code)
{
    return sizeof(long) == 8 &&
           ((signal == SIGILL && code == ILL_BADIADDR) ||
            (signal == SIGBUS && (code == BUS_MCEERR_AR || code == BUS_MCEERR_AO)) ||
            (signal == SIGSEGV && (code == SEGV_BNDERR || code == SEGV_PKUERR)));
}

static void probe_siginfo(void)
{
    static const int signals[] = {0,      SIGHUP,  SIGILL,  SIGTRAP, SIGBUS,
                                  SIGFPE, SIGSEGV, SIGCHLD, SIGIO,   SIGSYS};
    static const int details[][8] = {{1001, 1002, 9, 4, 150, 0, 7, 8}, {0}, {0, 1}, {-1, -1, -1}};

    for (size_t i = 0; i < COUNT(signals); i++) {
        for (int code = -8; code <= LAST_CODE; code++)
            if (!oracle_lacks(signals[i], code))
                probe_info(signals[i], 0, code, details[0]);
        for (size_t j = 0; j < COUNT(details); j++) {
            probe_info(signals[i], 0, SI_KERNEL, details[j]);
            probe_info(signals[i], ENOENT, 1, details[j]);
        }
    }
    for (size_t j = 0; j < COUNT(details); j++) {
        probe_info(99, -2, SI_ASYNCNL, details[j]);
        probe_info(SIGALRM, 9999, SI_TIMER, details[j]);
        probe_info(SIGIO, 512, SI_SIGIO, details[j]);
    }
}

static void probe_sigsys(void)
{
    static const unsigned arches[] = {AUDIT_ARCH_X86_64, AUDIT_ARCH_I386, AUDIT_ARCH_AARCH64, 1};

    for (size_t i = 0; i < 2 * COUNT(arches); i++) {
        int details[8] = {0x1000};
        details[sizeof(long) / sizeof(int)] = i % 2 ? 3 : 3333;
        details[sizeof(long) / sizeof(int) + 1] = (int)arches[i / 2];
        probe_info(SIGSYS, 0, 1, details);
    }
#ifdef __x86_64__
    probe_info(SIGSYS, 0, 1, (int[8]){0, 0, __X32_SYSCALL_BIT | SYS_gettid, AUDIT_ARCH_X86_64});
#endif
}

static void probe_masks(void)
{
    for (size_t i = 0; i < COUNT(sets); i++)
        PROBE(0, SYS_rt_sigprocmask, DIRTY(i), &sets[i], &sets[i], SET_SIZE);
    for (size_t size = 0; size <= 16; size += 4) {
        PROBE(0, SYS_rt_sigprocmask, SIG_BLOCK, &sets[1], &sets[2], size);
        PROBE(0, SYS_rt_sigpending, &sets[1], size);
        PROBE(-EINTR, SYS_rt_sigsuspend, &sets[1], size);
        PROBE(0, SYS_signalfd, -1, &sets[1], size);
    }
    PROBE(-EFAULT, SYS_rt_sigprocmask, SIG_BLOCK, at_page_end(sets, 7), sets, SET_SIZE);
    PROBE(0, SYS_rt_sigprocmask, SIG_BLOCK, NULL, NULL, SET_SIZE);
    for (unsigned long flag = 1; flag; flag <<= 1)
        PROBE(0, SYS_signalfd4, 0, &sets[1], SET_SIZE, flag);
    PROBE(-EINVAL, SYS_signalfd4, -1, NULL, -1L, -1L);
}

static void probe_handlers(void)
{
    struct {
        unsigned long handler, flags, restorer;
        uint32_t mask[2];
    } action = {0x1000, 0, 0x2000, {3, 1}};
    stack_t stack = {(void *)0x1000, 0, -1L};

    for (action.flags = 1; action.flags; action.flags <<= 1) {
        PROBE(0, SYS_rt_sigaction, SIGINT, &action, NULL, SET_SIZE);
        stack.ss_flags = (int)action.flags;
        PROBE(0, SYS_sigaltstack, &stack, &stack);
    }
    action.flags = -1L;
    for (action.handler = 0; action.handler <= 2; action.handler++)
        PROBE(0, SYS_rt_sigaction, DIRTY(SIGINT), NULL, &action, action.handler);
#ifdef __LP64__ /* the oracles do not know a 32-bit SIG_ERR */
    action.handler = -1L;
#endif
    PROBE(-EINVAL, SYS_rt_sigaction, 0, &action, &action, SET_SIZE);
    PROBE(0, SYS_rt_sigaction, 0, at_page_end(&action, sizeof action - 1), unreadable(), SET_SIZE);
    PROBE(-EPERM, SYS_sigaltstack, NULL, &stack);
}

static void probe_waiting(void)
{
    static const siginfo_t info = {.si_signo = SIGHUP, .si_code = SI_KERNEL};
    static const long timeout[] = {1, 2};

    PROBE(-EINTR, SYS_pause);
    PROBE(SIGHUP, SYS_rt_sigtimedwait, &sets[1], &info, timeout, SET_SIZE);
    PROBE(64, SYS_rt_sigtimedwait, &sets[1], NULL, NULL, SET_SIZE);
    PROBE(65, SYS_rt_sigtimedwait, &sets[1], unreadable(), unreadable(), 4);
    PROBE(-EAGAIN, SYS_rt_sigtimedwait, &sets[1], &info, timeout, SET_SIZE);
#ifdef SYS_rt_sigtimedwait_time64
    static const int64_t wide_timeout[] = {1LL << 40, 2};
    PROBE(SIGHUP, SYS_rt_sigtimedwait_time64, &sets[1], &info, wide_timeout, SET_SIZE);
#endif
}

#ifdef __i386__
static void probe_old_calls(void)
{
    static const uint32_t action[] = {0x1000, 6, RESTORER_FLAG | SA_RESTART, 0x2000};
    static const uint32_t masks[] = {0, 3, 0xfffff, 0x1fffff, 0x7fffffff};

    for (int handler = 0; handler <= 2; handler++)
        PROBE(handler, SYS_signal, SIGINT, handler);
    PROBE(0, SYS_sigaction, SIGINT, action, action);
    PROBE(-EINVAL, SYS_sigaction, SIGKILL, NULL, action);
    for (size_t i = 0; i < COUNT(masks); i++) {
        PROBE(masks[i], SYS_sgetmask);
        PROBE(masks[i], SYS_ssetmask, masks[i]);
        PROBE(-EINTR, SYS_sigsuspend, 1, 2, masks[i]);
        PROBE(0, SYS_sigpending, &masks[i]);
        PROBE(0, SYS_sigprocmask, i, &masks[i], &masks[i]);
    }
}
#endif

void probes(void)
{
    probe_sending();
    probe_siginfo();
    probe_sigsys();
    probe_masks();
    probe_handlers();
    probe_waiting();
#ifdef __i386__
    probe_old_calls();
#endif
}
