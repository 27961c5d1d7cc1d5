/* prctl, and the seccomp filters that it shares with seccomp. */
#include "fill.h"

#include <linux/filter.h>
#include <linux/prctl.h>
#include <linux/seccomp.h>

enum { LAST_OPTION = 90, PR_AUXV = 0x41555856 };

static void probe_option(int option)
{
    for (int first = 0; first <= 4; first++)
        PROBE(first, SYS_prctl, DIRTY(option), first, first, first, first);
    PROBE(-EINVAL, SYS_prctl, option, DIRTY(1), DIRTY(2), DIRTY(3), DIRTY(4));
    PROBE(0x7fffffff, SYS_prctl, option, -1L, -1L, -1L, -1L);
    PROBE(1 << 20, SYS_prctl, option, 1 << 20, 1 << 20);
    for (enum filling filling = ZEROS; filling < FILLINGS; filling++)
        PROBE(0, SYS_prctl, option, filled(filling, 16));
    PROBE(-EFAULT, SYS_prctl, option, filled(ZEROS, 16));
}

static void probe_operands(void)
{
    static const char name[] = "a name that is longer than any thread's";

    for (int number = 0; number <= 41; number++) {
        PROBE(0, SYS_prctl, PR_CAP_AMBIENT, PR_CAP_AMBIENT_RAISE, number);
        PROBE(0, SYS_prctl, PR_SET_MM, number);
        PROBE(-ENODEV, SYS_prctl, PR_GET_SPECULATION_CTRL, number);
        PROBE(0, SYS_prctl, PR_SET_SPECULATION_CTRL, PR_SPEC_STORE_BYPASS, number);
        PROBE(number, SYS_prctl, PR_GET_SPECULATION_CTRL, PR_SPEC_STORE_BYPASS);
    }
    for (size_t size = 14; size <= 17; size++) {
        PROBE(0, SYS_prctl, PR_SET_NAME, name + sizeof name - size);
        PROBE(0, SYS_prctl, PR_GET_NAME, name + sizeof name - size);
        PROBE(0, SYS_prctl, PR_SET_NAME, at_page_end(name, size));
    }
    PROBE(0, SYS_prctl, PR_SET_VMA, PR_SET_VMA_ANON_NAME, 0x1000, 4096, name);
    PROBE(0, SYS_prctl, PR_SCHED_CORE, PR_SCHED_CORE_GET, 1, 0, filled(DISTINCT, 8));
}

static void probe_filters(void)
{
    static struct sock_filter code[256 + 6] = {
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        BPF_STMT(BPF_RET | BPF_K, 0x12340001),
        BPF_JUMP(BPF_RET | BPF_K, SECCOMP_RET_TRAP, 1, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, 59, 0, 255),
        BPF_STMT(0xffff, 0xffffffff),
    };
    const struct sock_fprog programs[] = {
        {COUNT(code), code}, {0, code}, {1, NULL}, {2, at_page_end(code, sizeof *code)}};

    for (size_t i = 0; i < 256; i++)
        code[6 + i].code = i;
#ifdef __i386__ /* the older oracle has no name for BPF_JCOND */
    code[6 + 0xe5].code = code[6 + 0xed].code = 0;
#endif
    for (size_t i = 0; i < COUNT(programs); i++) {
        PROBE(0, SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, &programs[i]);
        PROBE(0, SYS_prctl, PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &programs[i]);
    }
}

static void probe_longest_filters(void)
{
    static struct sock_filter code[BPF_MAXINSNS + 1];

    for (size_t length = BPF_MAXINSNS; length <= COUNT(code); length++)
        PROBE(0, SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, (&(struct sock_fprog){length, code}));
}

static void probe_seccomp(void)
{
    for (int operation = 0; operation <= 4; operation++) {
        for (enum filling filling = ZEROS; filling < FILLINGS; filling++)
            PROBE(0, SYS_seccomp, DIRTY(operation), DIRTY(0xff), filled(filling, 16));
        PROBE(-EINVAL, SYS_seccomp, operation, 0x100, filled(ZEROS, 6));
        PROBE(-EFAULT, SYS_seccomp, operation, 0, NULL);
    }
    probe_filters();
    probe_longest_filters();
}

void probes(void)
{
    /* For an unknown misfeature, the oracle repeats the note of some earlier call. */
    for (int option = 0; option <= LAST_OPTION; option++)
        if (option != PR_GET_SPECULATION_CTRL)
            probe_option(option);
    probe_option(PR_AUXV);
    probe_option(PR_SET_VMA);
    probe_option(PR_SET_PTRACER);
    probe_operands();
    probe_seccomp();
}
