/* The ioctls of files and file systems, and how requests are named. */
#include "fill.h"

#include <linux/fiemap.h>
#include <linux/fs.h>

#define GET_UUID _IOR(0x15, 0, char[17])
#define GET_SYSFS_PATH _IOR(0x15, 1, char[129])

static void probe_names(void)
{
    static const char with_macros[] = "HMUjk";

    for (unsigned direction = 0; direction < 4; direction++) {
        PROBE(-ENOTTY, SYS_ioctl, 0, _IOC(direction, 0x77, 0x77, 0x3fff), DIRTY(7));
        PROBE(-ENOTTY, SYS_ioctl, 0, _IOC(direction, 0, 0, 0), 0);
        for (unsigned number = 0; number < 256; number++)
            PROBE(-ENOTTY, SYS_ioctl, -1, _IOC(direction, 'E', number, 77), 1);
        for (const char *type = with_macros; *type; type++)
            for (unsigned number = 0; number < 48; number++)
                PROBE(-ENOTTY, SYS_ioctl, -1, _IOC(direction, *type, number, 77), 1);
    }
}

static void probe_dedupe(void)
{
    for (uint16_t count = 0; count <= 5; count++) {
        struct file_dedupe_range *range = filled(DISTINCT, sizeof *range + 4 * sizeof *range->info);

        range->dest_count = count;
        PROBE(0, SYS_ioctl, -1, FIDEDUPERANGE, range);
        PROBE(-EINVAL, SYS_ioctl, -1, FIDEDUPERANGE, range);
    }
    PROBE(0, SYS_ioctl, -1, FIDEDUPERANGE, unreadable());
}

static void probe_extents(void)
{
    for (uint32_t count = 0; count <= 3; count++) {
        struct fiemap *map = filled(ONES, sizeof *map + 2 * sizeof *map->fm_extents);

        during_next_probe(&map->fm_mapped_extents, &count, sizeof count);
        PROBE(0, SYS_ioctl, -1, FS_IOC_FIEMAP, map);
    }
}

void probes(void)
{
    static const unsigned requests[] = {
        FICLONE,
        FICLONERANGE,
        FS_IOC_GETFLAGS,
        FS_IOC_SETFLAGS,
        FS_IOC32_GETFLAGS,
        FS_IOC32_SETFLAGS,
        FS_IOC_FSGETXATTR,
        FS_IOC_FSSETXATTR,
        FS_IOC_FIEMAP,
        FS_IOC_GETVERSION,
        FS_IOC_GETFSLABEL,
        FS_IOC_SETFSLABEL,
        FITRIM,
        FIFREEZE,
        FITHAW,
        GET_UUID,
        GET_SYSFS_PATH,
    };

    probe_names();
    for (size_t i = 0; i < COUNT(requests); i++)
        probe_ioctl(requests[i], _IOC_SIZE(requests[i]));
    PROBE(0, SYS_ioctl, 1, FICLONE, DIRTY(0));
    PROBE(0, SYS_ioctl, -1, GET_SYSFS_PATH, (char[129]){"\3abcdef"});
    PROBE(0, SYS_ioctl, -1, GET_SYSFS_PATH, (char[129]){"\3abc"});
    probe_dedupe();
    probe_extents();
}
