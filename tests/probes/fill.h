/* Ways to probe a call with a struct without naming its fields: whatever they are, bytes that all
 * differ show where each one lies, all ones show every flag, and zeros show what is left out. */
#ifndef FILL_H
#define FILL_H

#include "probe.h"

#include <string.h>

enum filling { ZEROS, ONES, DISTINCT, FILLINGS };

/* So many bytes, up to a page, and then an unreadable page. */
static inline void *filled(enum filling filling, size_t size)
{
    static unsigned char bytes[4096];

    for (size_t i = 0; i < size; i++)
        bytes[i] = filling == ZEROS ? 0 : filling == ONES ? 0xff : (unsigned char)(0x81 + i % 127);
    return at_page_end(bytes, size);
}

/* An ioctl whose argument has this size: filled in each way, failing, cut short and missing. */
static inline void probe_ioctl(unsigned request, size_t size)
{
    for (enum filling filling = ZEROS; filling < FILLINGS; filling++)
        PROBE(0, SYS_ioctl, -1, DIRTY(request), filled(filling, size));
    PROBE(-EINVAL, SYS_ioctl, -1, request, filled(DISTINCT, size));
    PROBE(0, SYS_ioctl, -1, request, filled(DISTINCT, size / 2));
    PROBE(-EFAULT, SYS_ioctl, -1, request, NULL);
}

#endif
