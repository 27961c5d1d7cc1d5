/* The ioctls of PTP clocks, GPIO chips, consoles and ATA drives. */
#include "fill.h"

#include <linux/gpio.h>
#include <linux/hdreg.h>
#include <linux/kd.h>
#include <linux/ptp_clock.h>

static const unsigned sized_requests[] = {
    PTP_CLOCK_GETCAPS,
    PTP_CLOCK_GETCAPS2,
    PTP_ENABLE_PPS,
    PTP_ENABLE_PPS2,
    PTP_EXTTS_REQUEST,
    PTP_EXTTS_REQUEST2,
    PTP_PEROUT_REQUEST,
    PTP_PEROUT_REQUEST2,
    PTP_PIN_GETFUNC,
    PTP_PIN_GETFUNC2,
    PTP_PIN_SETFUNC,
    PTP_PIN_SETFUNC2,
    PTP_SYS_OFFSET,
    PTP_SYS_OFFSET2,
    PTP_SYS_OFFSET_EXTENDED,
    PTP_SYS_OFFSET_EXTENDED2,
    PTP_SYS_OFFSET_PRECISE,
    PTP_SYS_OFFSET_PRECISE2,
    GPIO_GET_CHIPINFO_IOCTL,
    GPIO_GET_LINEINFO_UNWATCH_IOCTL,
    GPIOHANDLE_GET_LINE_VALUES_IOCTL,
    GPIOHANDLE_SET_LINE_VALUES_IOCTL,
    GPIOHANDLE_SET_CONFIG_IOCTL,
    GPIO_V2_LINE_SET_CONFIG_IOCTL,
    GPIO_V2_LINE_SET_VALUES_IOCTL,
    GPIO_V2_LINE_GET_VALUES_IOCTL,
    GPIO_GET_LINEINFO_IOCTL,
    GPIO_GET_LINEINFO_WATCH_IOCTL,
    GPIO_V2_GET_LINEINFO_IOCTL,
    GPIO_V2_GET_LINEINFO_WATCH_IOCTL,
    GPIO_GET_LINEHANDLE_IOCTL,
    GPIO_GET_LINEEVENT_IOCTL,
    GPIO_V2_GET_LINE_IOCTL,
};

/* Their numbers predate the encoding of a size. */
static const unsigned unsized_requests[] = {
    KDENABIO,
    KDDISABIO,
    KDMAPDISP,
    KDUNMAPDISP,
    PIO_FONTRESET,
    KDGETMODE,
    KDSETMODE,
    KDGKBTYPE,
    KDGKBMODE,
    KDSKBMODE,
    KDGKBMETA,
    KDSKBMETA,
    KDGETLED,
    KDSETLED,
    KDGKBLED,
    KDSKBLED,
    KDSIGACCEPT,
    KIOCSOUND,
    PIO_UNIMAP,
    PIO_FONTX,
    KDKBDREP,
    GIO_CMAP,
    PIO_CMAP,
    GIO_FONT,
    PIO_FONT,
    GIO_SCRNMAP,
    PIO_SCRNMAP,
    GIO_UNISCRNMAP,
    PIO_UNISCRNMAP,
    PIO_UNIMAPCLR,
    HDIO_GETGEO,
    HDIO_GET_IDENTITY,
    HDIO_OBSOLETE_IDENTITY,
    HDIO_DRIVE_RESET,
    HDIO_SCAN_HWIF,
    HDIO_GET_BUSSTATE,
    HDIO_SET_BUSSTATE,
    HDIO_GET_NICE,
    HDIO_SET_NICE,
    HDIO_GET_KEEPSETTINGS,
    HDIO_SET_KEEPSETTINGS,
    HDIO_GET_MULTCOUNT,
    HDIO_SET_MULTCOUNT,
    HDIO_GET_UNMASKINTR,
    HDIO_SET_UNMASKINTR,
    HDIO_GET_32BIT,
    HDIO_GET_ACOUSTIC,
    HDIO_GET_ADDRESS,
    HDIO_GET_DMA,
    HDIO_GET_NOWERR,
    HDIO_GET_WCACHE,
    HDIO_SET_32BIT,
    HDIO_SET_ACOUSTIC,
    HDIO_SET_ADDRESS,
    HDIO_SET_DMA,
    HDIO_SET_NOWERR,
    HDIO_SET_WCACHE,
    HDIO_SET_PIO_MODE,
    HDIO_UNREGISTER_HWIF,
};

/* Small numbers are the ones with names, and the lengths that fit. */
static void probe_small_values(unsigned request)
{
    static uint32_t words[2048];

    for (uint32_t value = 1; value <= 4; value++) {
        for (size_t i = 0; i < COUNT(words); i++)
            words[i] = i % 2 && value != 4 ? 0 : value;
        PROBE(0, SYS_ioctl, -1, request, at_page_end(words, sizeof words));
        PROBE(0, SYS_ioctl, -1, request, value);
    }
}

void probes(void)
{
    for (size_t i = 0; i < COUNT(sized_requests); i++) {
        probe_ioctl(sized_requests[i], _IOC_SIZE(sized_requests[i]));
        probe_small_values(sized_requests[i]);
    }
    for (size_t i = 0; i < COUNT(unsized_requests); i++) {
        probe_ioctl(unsized_requests[i], 4096);
        probe_small_values(unsized_requests[i]);
    }
    PROBE(0, SYS_ioctl, -1, PIO_UNIMAP, (&(struct unimapdesc){2, filled(DISTINCT, 8)}));
    PROBE(0, SYS_ioctl, -1, PIO_FONTX, (&(struct consolefontdesc){1, 8, filled(DISTINCT, 32)}));
}
