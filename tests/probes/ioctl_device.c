/* The ioctls of block, loop, random and clock devices, and of namespaces. */
#include "fill.h"

#include <linux/blkpg.h>
#include <linux/blktrace_api.h>
#include <linux/blkzoned.h>
#include <linux/fs.h>
#include <linux/loop.h>
#include <linux/nsfs.h>
#include <linux/random.h>
#include <linux/rtc.h>

static const unsigned requests[] = {
    BLKRRPART,          BLKFLSBUF,           BLKROSET,       BLKRASET,      BLKFRASET,
    BLKDISCARD,         BLKSECDISCARD,       BLKZEROOUT,     BLKSECTGET,    BLKROTATIONAL,
    BLKROGET,           BLKSSZGET,           BLKALIGNOFF,    BLKIOMIN,      BLKIOOPT,
    BLKPBSZGET,         BLKDISCARDZEROES,    BLKGETZONESZ,   BLKGETNRZONES, BLKRAGET,
    BLKFRAGET,          BLKGETSIZE,          BLKGETDISKSEQ,  LOOP_CLR_FD,   LOOP_SET_CAPACITY,
    LOOP_CTL_GET_FREE,  LOOP_SET_FD,         LOOP_CHANGE_FD, LOOP_CTL_ADD,  LOOP_CTL_REMOVE,
    LOOP_SET_DIRECT_IO, LOOP_SET_BLOCK_SIZE, RNDCLEARPOOL,   RNDRESEEDCRNG, RNDGETENTCNT,
    RNDADDTOENTCNT,     RTC_AIE_ON,          RTC_AIE_OFF,    RTC_UIE_ON,    RTC_UIE_OFF,
    RTC_PIE_ON,         RTC_PIE_OFF,         RTC_WIE_ON,     RTC_WIE_OFF,   RTC_VL_CLR,
    RTC_RD_TIME,        RTC_ALM_READ,        RTC_SET_TIME,   RTC_ALM_SET,   RTC_IRQP_READ,
    RTC_EPOCH_READ,     RTC_IRQP_SET,        RTC_EPOCH_SET,  NS_GET_USERNS, NS_GET_PARENT,
    NS_GET_OWNER_UID,   BLKBSZSET,           BLKBSZGET,      BLKGETSIZE64,
};

void probes(void)
{
    for (size_t i = 0; i < COUNT(requests); i++)
        probe_ioctl(requests[i], sizeof(struct rtc_time));
    probe_ioctl(BLKPG, sizeof(struct blkpg_ioctl_arg));
    probe_ioctl(BLKTRACESETUP, sizeof(struct blk_user_trace_setup));
    for (enum filling filling = ZEROS; filling < FILLINGS; filling++) {
        struct blkpg_ioctl_arg change = {.op = BLKPG_ADD_PARTITION + (int)filling,
                                         .data = filled(filling, sizeof(struct blkpg_partition))};
        PROBE(0, SYS_ioctl, -1, BLKPG, &change);
    }
    probe_ioctl(LOOP_GET_STATUS, sizeof(struct loop_info));
    probe_ioctl(LOOP_SET_STATUS, sizeof(struct loop_info));
    probe_ioctl(LOOP_GET_STATUS64, sizeof(struct loop_info64));
    probe_ioctl(LOOP_SET_STATUS64, sizeof(struct loop_info64));
    probe_ioctl(LOOP_CONFIGURE, sizeof(struct loop_config));
    for (int bit = 0; bit < 31; bit++)
        PROBE(1 << bit, SYS_ioctl, -1, NS_GET_NSTYPE);
    PROBE(0, SYS_ioctl, -1, RNDADDENTROPY, ((int[]){24, 3, 0x636261}));
}
