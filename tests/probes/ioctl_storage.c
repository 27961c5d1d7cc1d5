/* The ioctls of SCSI devices, flash memory and network block devices. */
#include "ioctl_sweep.h"

#include <sys/uio.h>

#include <linux/bsg.h>
#include <linux/nbd.h>
#include <mtd/mtd-abi.h>
#include <mtd/ubi-user.h>
#include <scsi/sg.h>

static const unsigned requests[] = {
    MEMGETINFO,        MEMERASE,         MEMERASE64,     MEMLOCK,           MEMUNLOCK,
    MEMISLOCKED,       MEMREADOOB,       MEMWRITEOOB,    MEMREADOOB64,      MEMWRITEOOB64,
    MEMWRITE,          MEMGETBADBLOCK,   MEMSETBADBLOCK, MEMGETREGIONCOUNT, MEMGETREGIONINFO,
    MEMGETOOBSEL,      ECCGETLAYOUT,     ECCGETSTATS,    MTDFILEMODE,       OTPSELECT,
    OTPGETREGIONCOUNT, OTPGETREGIONINFO, OTPLOCK,        UBI_IOCATT,        UBI_IOCDET,
    UBI_IOCMKVOL,      UBI_IOCRMVOL,     UBI_IOCRSVOL,   UBI_IOCVOLUP,      UBI_IOCEBER,
    UBI_IOCEBMAP,      UBI_IOCEBUNMAP,   UBI_IOCEBISMAP, UBI_IOCSETVOLPROP, UBI_IOCVOLCRBLK,
    UBI_IOCVOLRMBLK,
};

static void probe_volume_names(void)
{
    static struct ubi_rnvol_req renames = {.ents = {{5, 3, .name = "abc"}, {6, 2, .name = "abc"}}};

    for (renames.count = -1; renames.count <= 2; renames.count++)
        probe_outcomes(UBI_IOCRNVOL, &renames, sizeof renames);
    probe_ioctl(UBI_IOCEBCH, sizeof(struct ubi_leb_change_req));
}

static void probe_commands(unsigned iovec_count, int unused)
{
    unsigned char *bytes = filled(DISTINCT, 16);
    struct iovec pieces[] = {{bytes, 3}, {bytes + 3, 4}};
    void *data = iovec_count ? (void *)pieces : bytes;

    /* For i386, the older oracle has another form for data that goes both ways. */
    for (int direction = sizeof(long) == 4 ? SG_DXFER_FROM_DEV : SG_DXFER_TO_FROM_DEV;
         direction <= 0; direction++) {
        struct sg_io_hdr old = {'S',
                                direction,
                                3,
                                4,
                                iovec_count,
                                6,
                                data,
                                bytes,
                                bytes,
                                .sb_len_wr = 2,
                                .resid = unused};
        probe_outcomes(SG_IO, &old, sizeof old);
    }

    struct sg_io_v4 new = {'Q',
                           .request_len = 3,
                           .request = (uintptr_t)bytes,
                           .response = (uintptr_t)bytes,
                           .dout_iovec_count = iovec_count,
                           .dout_xfer_len = 5,
                           .din_iovec_count = iovec_count,
                           .din_xfer_len = 6,
                           .dout_xferp = (uintptr_t)data,
                           .din_xferp = (uintptr_t)data,
                           .response_len = 2,
                           .din_resid = unused};
    probe_outcomes(SG_IO, &new, sizeof new);
}

static void probe_scsi(void)
{
    for (unsigned request = SG_SET_TIMEOUT; request <= SG_GET_KEEP_ORPHAN + 1; request++)
        if (request <= SG_GET_TRANSFORM || request >= SG_GET_COMMAND_Q)
            probe_ioctl(request, 32);
    probe_word(SG_SCSI_RESET, &(int){0}, sizeof(int), 0);
    for (int unused = -1; unused <= 7; unused++)
        probe_commands(unused % 2 ? 2 : 0, unused);
    for (enum filling filling = ZEROS; filling < FILLINGS; filling++)
        for (const char *version = "SQ"; *version; version++) {
            int *header = filled(filling, sizeof(struct sg_io_v4));

            *header = (unsigned char)*version;
            probe_outcomes(SG_IO, header, sizeof(struct sg_io_v4));
            probe_outcomes(SG_IO, header, 8);
        }
}

void probes(void)
{
    probe_sized_ioctls(requests, COUNT(requests));
    probe_volume_names();
    probe_scsi();
    for (unsigned request = NBD_SET_SOCK; request <= NBD_SET_FLAGS; request++)
        PROBE(0, SYS_ioctl, -1, request, -2L);
}
