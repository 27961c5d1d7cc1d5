/* Disk quotas. */
#include "fill.h"

#include <linux/dqblk_xfs.h>
#include <linux/quota.h>

static void probe_command(unsigned command)
{
    for (enum filling filling = ZEROS; filling < FILLINGS; filling++) {
        unsigned operation = command << SUBCMDSHIFT | filling;

        PROBE(0, SYS_quotactl, DIRTY(operation), "/dev/disk", DIRTY(-1), filled(filling, 72));
        PROBE(-EPERM, SYS_quotactl_fd, 0, operation, filling, filled(filling, 72));
    }
}

void probes(void)
{
    for (unsigned command = Q_SYNC; command <= Q_GETNEXTQUOTA + 1; command++)
        probe_command(command);
    probe_command(Q_XQUOTAON);
    probe_command(Q_XQUOTAOFF);
    probe_command(Q_XQUOTARM);
    probe_command(Q_XQUOTASYNC);
    PROBE(-EINVAL, SYS_quotactl, 0x105, NULL, 0, NULL);
}
