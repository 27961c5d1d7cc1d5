/* The ioctls of input devices. */
#include "fill.h"

#include <linux/input.h>

static const unsigned requests[] = {
    EVIOCGVERSION,     EVIOCGEFFECTS,
    EVIOCGID,          EVIOCGREP,
    EVIOCSREP,         EVIOCGKEYCODE,
    EVIOCSKEYCODE,     EVIOCGKEYCODE_V2,
    EVIOCSKEYCODE_V2,  EVIOCSFF,
    EVIOCRMFF,         EVIOCGRAB,
    EVIOCREVOKE,       EVIOCSCLOCKID,
    EVIOCGMASK,        EVIOCSMASK,
    EVIOCGABS(ABS_X),  EVIOCGABS(ABS_MT_SLOT),
    EVIOCSABS(ABS_Y),  EVIOCSABS(ABS_MT_SLOT),
    EVIOCGMTSLOTS(2),  EVIOCGMTSLOTS(4),
    EVIOCGMTSLOTS(14),
};

/* The result is the number of bytes that were written. */
static void probe_lengths(unsigned request)
{
    for (enum filling filling = ZEROS; filling < FILLINGS; filling++)
        PROBE(96, SYS_ioctl, -1, request, filled(filling, 96));
    PROBE(0, SYS_ioctl, -1, request, filled(DISTINCT, 96));
    PROBE(9, SYS_ioctl, -1, request, filled(DISTINCT, 96));
    PROBE(96, SYS_ioctl, -1, request, unreadable());
    PROBE(-EINVAL, SYS_ioctl, -1, request, filled(DISTINCT, 96));
}

void probes(void)
{
    static const unsigned sized[] = {EVIOCGNAME(96), EVIOCGPHYS(96), EVIOCGUNIQ(96), EVIOCGPROP(96),
                                     EVIOCGKEY(96),  EVIOCGLED(96),  EVIOCGSND(96),  EVIOCGSW(96)};

    for (size_t i = 0; i < COUNT(requests); i++)
        probe_ioctl(requests[i], _IOC_SIZE(requests[i]));
    for (size_t i = 0; i < COUNT(sized); i++)
        probe_lengths(sized[i]);
    for (unsigned type = 0; type <= EV_MAX; type++)
        probe_lengths(EVIOCGBIT(type, 96));
    for (unsigned size = 16; size <= sizeof(struct input_absinfo) + 4; size += 2)
        probe_ioctl(_IOC(_IOC_READ, 'E', 0x40, size), size);
    for (unsigned type = FF_RUMBLE; type <= FF_RAMP; type++) {
        struct ff_effect *effect = filled(DISTINCT, sizeof *effect);

        effect->type = type;
        PROBE(0, SYS_ioctl, -1, EVIOCSFF, effect);
    }
}
