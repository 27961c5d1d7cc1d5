/* Limits, usage, facts about the machine, and calls that are no more. */
#include "probe.h"

#include <string.h>
#include <sys/utsname.h>

static long numbers[20];

static void probe_limits(void)
{
    static const unsigned long limits[] = {0, 1024, 1025, 2048, 8 << 20, 0x7fffffff, -1024L, -1L};
    static const uint64_t wide_limits[] = {0, 1024, 1025, 2048, 1ULL << 40, 0xffffffff, -1024, -1};

    for (int resource = 0; resource <= 16; resource++)
        PROBE(-EINVAL, SYS_getrlimit, DIRTY(resource), limits);
    for (size_t i = 0; i < COUNT(limits); i += 2) {
        PROBE(0, SYS_getrlimit, 0, &limits[i]);
        PROBE(-EPERM, SYS_setrlimit, 0, &limits[i]);
        PROBE(0, SYS_prlimit64, DIRTY(7), 0, &wide_limits[i], &wide_limits[i]);
#ifdef SYS_ugetrlimit
        PROBE(0, SYS_ugetrlimit, 0, &limits[i]);
#endif
    }
    PROBE(0, SYS_prlimit64, 0, 0, NULL, at_page_end(wide_limits, 15));
}

/* times cannot be compared: under -N, the oracle names its argument twice. */
static void probe_usage(void)
{
    for (int who = -3; who <= 2; who++)
        PROBE(0, SYS_getrusage, DIRTY(who), numbers + 2);
    PROBE(-EINVAL, SYS_getrusage, 0, numbers);
    PROBE(0, SYS_sysinfo, numbers);
    PROBE(-EFAULT, SYS_sysinfo, numbers);
}

static void probe_system(void)
{
    static struct utsname names = {"Linux", "", "6.1.0", "#1 SMP", "x86_64", "(none)"};

    for (size_t length = 63; length <= 65; length++) {
        memset(names.nodename, 'n', length);
        PROBE(0, SYS_uname, &names);
        PROBE(-EPERM, SYS_sethostname, &names, DIRTY(length));
    }
    PROBE(-EFAULT, SYS_uname, &names);
    PROBE(-EPERM, SYS_setdomainname, "domain", 3);
    PROBE(-EINVAL, SYS_setdomainname, "domain", -1);
    for (unsigned long flag = 1; flag; flag <<= 1)
        PROBE(3, SYS_getrandom, "random", 6, flag);
    PROBE(40, SYS_getrandom, &names, -1L, -1L);
    PROBE(-EAGAIN, SYS_getrandom, &names, 1, 0);
    PROBE(-EPERM, SYS_vhangup);
}

static void probe_obsolete(void)
{
    static const long calls[] = {
        SYS_afs_syscall, SYS_get_kernel_syms,
        SYS_getpmsg,     SYS_nfsservctl,
        SYS_putpmsg,     SYS_vserver,
#ifdef __i386__
        SYS_bdflush,     SYS_break,
        SYS_ftime,       SYS_gtty,
        SYS_idle,        SYS_lock,
        SYS_mpx,         SYS_oldolduname,
        SYS_olduname,    SYS_prof,
        SYS_profil,      SYS_stty,
        SYS_ulimit,      SYS_vm86,
        SYS_vm86old,
#else
        SYS_security,    SYS_tuxcall,
#endif
    };

    for (size_t i = 0; i < COUNT(calls); i++)
        PROBE(-ENOSYS, calls[i], 1, 2, 3, 4, 5, 6);
    PROBE(-ENOSYS, SYS__sysctl, numbers);
#ifdef __i386__
    PROBE(2, SYS_lookup_dcookie, 1, 2, "path", 4);
#else
    PROBE(2, SYS_lookup_dcookie, -1L, "path", 4);
#endif
}

void probes(void)
{
    for (size_t i = 0; i < COUNT(numbers); i++)
        numbers[i] = 101 * ((long)i - 1);
    probe_limits();
    probe_usage();
    probe_system();
    probe_obsolete();
}
