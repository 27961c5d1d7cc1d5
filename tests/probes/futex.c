/* Futexes, barriers and restartable sequences. */
#include "probe.h"

#include <linux/futex.h>

enum { SYS_FUTEX_WAKE = 454, SYS_FUTEX_WAIT, SYS_FUTEX_REQUEUE, SYS_RSEQ_SLICE_YIELD = 471 };

static const int64_t wide_timeout[] = {1LL << 40, 2};

static void probe_futex(long call, const void *timeout)
{
    for (int flags = 0; flags <= 0x800; flags += 0x80)
        for (int command = 0; command <= 14; command++)
            PROBE(0, call, 0x1000, DIRTY(flags | command), DIRTY(-1), timeout, 0x2000, DIRTY(-1));
    for (unsigned digit = 0; digit < 16; digit++)
        PROBE(1, call, NULL, FUTEX_WAKE_OP, 1, DIRTY(2), NULL, digit * 0x11001001);
    PROBE(-EAGAIN, call, 0x1000, FUTEX_WAIT_BITSET, 0, NULL, NULL, 5);
    PROBE(-EFAULT, call, 0x1000, FUTEX_WAIT, 0, unreadable());
}

static void probe_futex2(void)
{
    static const struct futex_waitv waiters[129] = {{1, 0x1000, 0x82, 0}, {-1, 0, -1, 1}};

    for (unsigned long flag = 1; flag; flag <<= 1)
        PROBE(1, SYS_FUTEX_WAKE, 0x1000, flag, DIRTY(-1), flag);
    PROBE(0, SYS_FUTEX_WAIT, 0x1000, -1L, 0xffffffff, 3, wide_timeout, DIRTY(1));
    PROBE(-EINVAL, SYS_FUTEX_WAIT, NULL, 0, -1L, 0, NULL, -1);
    PROBE(1, SYS_FUTEX_REQUEUE, waiters, DIRTY(1), DIRTY(-1), DIRTY(-1));
    PROBE(1, SYS_futex_waitv, waiters, DIRTY(COUNT(waiters)), DIRTY(1), wide_timeout, 1);
    PROBE(-EFAULT, SYS_futex_waitv, at_page_end(waiters, sizeof *waiters), 2, 0, NULL, 0);
}

static void probe_robust_lists(void)
{
    static const unsigned long words[] = {0x1000, 24};

    PROBE(0, SYS_set_robust_list, 0x1000, -1L);
    PROBE(0, SYS_get_robust_list, DIRTY(7), &words[0], &words[1]);
    PROBE(0, SYS_get_robust_list, 0, NULL, unreadable());
    PROBE(-ESRCH, SYS_get_robust_list, 7, &words[0], &words[1]);
}

static void probe_membarrier(void)
{
    for (unsigned long flag = 1; flag; flag <<= 1)
        PROBE(0, SYS_membarrier, flag, flag, DIRTY(-1));
    PROBE(0, SYS_membarrier, 0, 0);
    PROBE(0x7ff, SYS_membarrier, 0, 0);
    PROBE(0x400, SYS_membarrier, 0, 0);
}

static void probe_rseq(void)
{
    static const uint32_t section[8] = {0, 2, 0x1000, 0, 0x20, 0, 0x2000};
    static _Alignas(32) uint32_t area[16] = {0, -1, 0, 0, 0, 5, 6, 0x4030201, 9};

    for (unsigned flag = 1; flag; flag <<= 1) {
        area[4] = flag;
        PROBE(0, SYS_rseq, area, 32, flag, DIRTY(0x53053053));
    }
    area[0] = -2, area[1] = -3, area[2] = (uintptr_t)section, area[4] = -1;
    for (size_t length = 31; length <= 34; length++)
        PROBE(-EINVAL, SYS_rseq, area, DIRTY(length), -1L, 0);
    area[2] = (uintptr_t)unreadable();
    PROBE(0, SYS_rseq, area, -1L, 0, 0);
    PROBE(-EINVAL, SYS_rseq, area + 1, 32, 0, 0);
    PROBE(-EFAULT, SYS_rseq, at_page_end(area, 32), 33, 0, 0);
    PROBE(-EFAULT, SYS_rseq, NULL, 32, 0, 0);
    PROBE(0, SYS_RSEQ_SLICE_YIELD);
}

void probes(void)
{
    static const long timeout[] = {1, 2};

    probe_futex(SYS_futex, timeout);
#ifdef SYS_futex_time64
    probe_futex(SYS_futex_time64, wide_timeout);
#endif
    probe_futex2();
    probe_robust_lists();
    probe_membarrier();
    probe_rseq();
}
