/* The kernel's log and modules, reboot, kexec, Landlock, userfaultfd and bpf. */
#include "fill.h"

#include <linux/reboot.h>

static const char text[] = "some text that is longer than the limit";

static void probe_flags(unsigned long flags)
{
    PROBE(0, SYS_finit_module, 0, text, flags);
    PROBE(0, SYS_delete_module, text, flags);
    PROBE(0, SYS_userfaultfd, flags);
    PROBE(0, SYS_kexec_load, 0x1000, 2, filled(DISTINCT, 48), flags);
    PROBE(1, SYS_landlock_create_ruleset, NULL, 0, flags);
    PROBE(0, SYS_landlock_restrict_self, 0, flags);
#ifdef SYS_kexec_file_load
    PROBE(0, SYS_kexec_file_load, 0, -1, 5, text, flags);
#endif
}

static void probe_reboot(void)
{
    static const unsigned commands[] = {
        LINUX_REBOOT_CMD_RESTART,    LINUX_REBOOT_CMD_HALT,      LINUX_REBOOT_CMD_CAD_ON,
        LINUX_REBOOT_CMD_CAD_OFF,    LINUX_REBOOT_CMD_POWER_OFF, LINUX_REBOOT_CMD_RESTART2,
        LINUX_REBOOT_CMD_SW_SUSPEND, LINUX_REBOOT_CMD_KEXEC,     5,
    };

    /* With only one of the two magic numbers right, no kernel would act on these. */
    for (size_t i = 0; i < COUNT(commands); i++)
        PROBE(-EINVAL, SYS_reboot, 1, LINUX_REBOOT_MAGIC2, DIRTY(commands[i]), text);
    PROBE(-EINVAL, SYS_reboot, DIRTY(LINUX_REBOOT_MAGIC1), 1, 5);
}

static void probe_landlock(enum filling filling)
{
    for (size_t size = 4; size <= 56; size += 4)
        PROBE(0, SYS_landlock_create_ruleset, filled(filling, size), size, 0);
    for (int type = 0; type <= 3; type++)
        PROBE(0, SYS_landlock_add_rule, 0, DIRTY(type), filled(filling, 16), type);
}

void probes(void)
{
    for (int action = -1; action <= 11; action++) {
        PROBE(4, SYS_syslog, DIRTY(action), text, DIRTY(5));
        PROBE(-EPERM, SYS_syslog, 8, NULL, action);
    }
    probe_flags(0);
    probe_flags(-1L);
    for (int bit = 0; bit < 24; bit++)
        probe_flags(1U << bit);
    PROBE(0, SYS_init_module, 0x1000, -1L, text);
    probe_reboot();
    for (int command = 0; command <= 40; command++)
        PROBE(-EFAULT, SYS_bpf, DIRTY(command), NULL, DIRTY(0));
    for (enum filling filling = ZEROS; filling < FILLINGS; filling++)
        probe_landlock(filling);
}
