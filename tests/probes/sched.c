/* Priorities, policies and CPUs. */
#include "probe.h"

#include <linux/sched.h>
#include <linux/sched/types.h>

static void probe_priorities(void)
{
    static const int priorities[] = {0, 0x2001, 0x400b, 0x6000, 0x8000, 0x7fffffff};

    for (int which = 0; which <= 4; which++) {
        PROBE(20, SYS_getpriority, DIRTY(which), DIRTY(-1));
        PROBE(0, SYS_setpriority, DIRTY(which), DIRTY(7), DIRTY(-20));
    }
    for (size_t i = 0; i < COUNT(priorities); i++) {
        PROBE(priorities[i], SYS_ioprio_get, DIRTY(i), DIRTY(-1));
        PROBE(0, SYS_ioprio_set, DIRTY(i), DIRTY(7), DIRTY(priorities[i]));
    }
    PROBE(-EINVAL, SYS_ioprio_set, 1, 0, -1);
#ifdef SYS_nice
    PROBE(0, SYS_nice, -1);
#endif
}

static void probe_policies(void)
{
    static const int priority = -1;
    static const long interval[] = {0, 100000000};

    for (int policy = 0; policy <= 8; policy++) {
        PROBE(policy, SYS_sched_getscheduler, DIRTY(7));
        PROBE(policy | SCHED_RESET_ON_FORK, SYS_sched_getscheduler, 0);
        PROBE(0, SYS_sched_setscheduler, DIRTY(7), DIRTY(policy), &priority);
        PROBE(0, SYS_sched_setscheduler, 0, policy | SCHED_RESET_ON_FORK, NULL);
        PROBE(1, SYS_sched_get_priority_min, DIRTY(policy));
        PROBE(99, SYS_sched_get_priority_max, DIRTY(policy));
    }
    PROBE(-EINVAL, SYS_sched_setscheduler, 0, -1, NULL);
    PROBE(0, SYS_sched_yield);
    PROBE(0, SYS_sched_getparam, 7, &priority);
    PROBE(-ESRCH, SYS_sched_getparam, 7, &priority);
    PROBE(-EINVAL, SYS_sched_setparam, 7, &priority);
    PROBE(0, SYS_sched_rr_get_interval, 7, interval);
#ifdef SYS_sched_rr_get_interval_time64
    static const int64_t wide_interval[] = {1LL << 40, 2};
    PROBE(0, SYS_sched_rr_get_interval_time64, 7, wide_interval);
#endif
}

static void probe_attributes(void)
{
    static const uint32_t known_size = sizeof(struct sched_attr);
    static struct sched_attr attributes[2] = {{56, SCHED_RR, 0, -1, -2, 3, 4, 5, 6, 7}};
    struct sched_attr *attr = attributes;

    for (attr->sched_flags = 1; attr->sched_flags; attr->sched_flags <<= 1) {
        PROBE(0, SYS_sched_setattr, DIRTY(7), attr, attr->sched_flags);
        PROBE(0, SYS_sched_getattr, DIRTY(7), attr, sizeof *attr, attr->sched_flags);
    }
    for (attr->size = 0; attr->size <= 64; attr->size += 4) {
        PROBE(-EINVAL, SYS_sched_setattr, 0, attr, 0);
        PROBE(0, SYS_sched_getattr, 0, attr, attr->size, 0);
    }
    during_next_probe(&attr->size, &known_size, sizeof known_size);
    PROBE(-E2BIG, SYS_sched_setattr, 0, attr, 0);
    PROBE(-EFAULT, SYS_sched_setattr, 0, at_page_end(attr, 48), 0);
    PROBE(-E2BIG, SYS_sched_setattr, 0, at_page_end(attr, 48), 0);
    PROBE(-EFAULT, SYS_sched_setattr, 0, NULL, 0);
    PROBE(-ESRCH, SYS_sched_getattr, 7, attr, sizeof *attr, 0);
}

static void probe_cpus(void)
{
    static const uint8_t cpus[256] = {0x83, [8] = 1, [127] = 0x80, [128] = 1};
    static const unsigned sizes[] = {0, 1, 8, 9, 128}, numbers[] = {1, -1};

    for (size_t i = 0; i < COUNT(sizes); i++) {
        PROBE(sizes[i], SYS_sched_getaffinity, DIRTY(7), DIRTY(sizeof cpus), cpus);
        PROBE(0, SYS_sched_setaffinity, DIRTY(7), DIRTY(sizes[i]), cpus);
    }
    PROBE(-EINVAL, SYS_sched_getaffinity, 0, 1, cpus);
    PROBE(-EFAULT, SYS_sched_setaffinity, 0, 8, at_page_end(cpus, 4));
    PROBE(0, SYS_sched_setaffinity, 0, -1L, cpus);
    PROBE(0, SYS_getcpu, &numbers[0], &numbers[1], 0x1000);
    PROBE(-EFAULT, SYS_getcpu, NULL, numbers, NULL);
}

void probes(void)
{
    probe_priorities();
    probe_policies();
    probe_attributes();
    probe_cpus();
}
