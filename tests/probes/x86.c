/* Segments, processor state and I/O ports. */
#include "fill.h"

#include <asm/ldt.h>
#include <asm/prctl.h>

static void probe_arch_prctl(void)
{
    for (int group = 0x1000; group <= 0x5000; group += 0x1000)
        for (int option = group; option <= group + 0x26; option++) {
            PROBE(0, SYS_arch_prctl, DIRTY(option), filled(ONES, 8));
            PROBE(-EINVAL, SYS_arch_prctl, option, 0);
        }
    PROBE(0, SYS_arch_prctl, ARCH_GET_FS, filled(ZEROS, 8));
    PROBE(0, SYS_arch_prctl, ARCH_GET_XCOMP_SUPP, filled(ZEROS, 8));
    for (int feature = 0; feature < 20; feature++) {
        PROBE((1 << feature) - 1, SYS_arch_prctl, ARCH_REQ_XCOMP_PERM, feature);
        PROBE(0, SYS_arch_prctl, ARCH_GET_XCOMP_PERM, &(uint64_t){1U << feature});
    }
}

static void probe_segment(long result, const void *desc)
{
    PROBE(result, SYS_set_thread_area, desc);
#ifdef __i386__ /* under -N, the oracle puts a second name inside the struct */
    PROBE(result, SYS_get_thread_area, desc);
#endif
    PROBE(result, SYS_modify_ldt, DIRTY(1), desc, sizeof(struct user_desc));
    PROBE(result, SYS_modify_ldt, 0, desc, 15);
}

void probes(void)
{
    static struct user_desc desc = {.entry_number = -1, .base_addr = 0x1234, .limit = 0xfffff};

    probe_arch_prctl();
    for (enum filling filling = ZEROS; filling < FILLINGS; filling++) {
        probe_segment(0, filled(filling, sizeof desc));
        probe_segment(-EINVAL, filled(filling, sizeof desc));
    }
    probe_segment(-EFAULT, filled(ZEROS, 4));
    probe_segment(-EFAULT, NULL);
    during_next_probe(&desc.entry_number, &(int){12}, sizeof(int));
    probe_segment(0, &desc);

    PROBE((uint32_t)-EINVAL, SYS_modify_ldt, 1, NULL, 0);
    PROBE(-EPERM, SYS_iopl, DIRTY(-3));
    PROBE(-EPERM, SYS_ioperm, DIRTY(0x378), DIRTY(3), DIRTY(-1));
}
