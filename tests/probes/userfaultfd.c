/* The ioctls of a userfaultfd. */
#include "fill.h"

#include <linux/ioctl.h>
#include <linux/userfaultfd.h>

void probes(void)
{
    static const unsigned requests[] = {
        UFFDIO_API,  UFFDIO_REGISTER, UFFDIO_UNREGISTER,   UFFDIO_WAKE,
        UFFDIO_COPY, UFFDIO_ZEROPAGE, UFFDIO_WRITEPROTECT, UFFDIO_CONTINUE,
    };
    static struct uffdio_api handshake = {.api = UFFD_API};

    for (size_t i = 0; i < COUNT(requests); i++)
        probe_ioctl(requests[i], _IOC_SIZE(requests[i]));
    during_next_probe(&handshake.features, &(uint64_t){3}, sizeof(uint64_t));
    PROBE(0, SYS_ioctl, -1, UFFDIO_API, &handshake);
}
