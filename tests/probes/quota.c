/* Disk quotas. */
#include "fill.h"

#include <linux/dqblk_xfs.h>
#include <linux/quota.h>

static void probe_command(unsigned command, size_t size)
{
    for (enum filling filling = ZEROS; filling < FILLINGS; filling++) {
        unsigned operation = command << SUBCMDSHIFT | filling;

        PROBE(0, SYS_quotactl, DIRTY(operation), "/dev/disk", DIRTY(-1), filled(filling, size));
        PROBE(-EPERM, SYS_quotactl_fd, 0, operation, filling, filled(filling, size));
    }
}

void probes(void)
{
    for (unsigned command = Q_SYNC; command <= Q_GETNEXTQUOTA + 1; command++)
        probe_command(command, sizeof(struct if_nextdqblk));
    for (unsigned command = Q_XQUOTAON; command <= Q_XGETNEXTQUOTA + 1; command++)
        probe_command(command, sizeof(struct fs_quota_statv));
    for (unsigned obsolete = 0x100; obsolete <= 0x1200; obsolete += 0x100)
        probe_command(obsolete, sizeof(struct if_dqblk));
    PROBE(-EINVAL, SYS_quotactl, 0x105, NULL, 0, NULL);
}
