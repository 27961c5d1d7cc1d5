/* The kernel's older asynchronous I/O. */
#include "fill.h"

#include <linux/aio_abi.h>
#include <sys/uio.h>

enum { CONTEXT = 0x1000 };

static void probe_request(uint16_t opcode, uint32_t flags)
{
    static char text[] = "some text";
    static struct iovec buffer = {text, 4};
    struct iocb request = {
        .aio_data = 5,
        .aio_key = flags,
        .aio_rw_flags = (int)flags,
        .aio_lio_opcode = opcode,
        .aio_reqprio = opcode & 1 ? 0x4002 : 0,
        .aio_buf = opcode == IOCB_CMD_POLL ? 5 : (uintptr_t)&buffer,
        .aio_nbytes = 1,
        .aio_offset = -9,
        .aio_flags = flags,
        .aio_resfd = opcode & 1,
    };
    const void *requests[] = {&request, NULL, unreadable()};

    PROBE(1, SYS_io_submit, CONTEXT, COUNT(requests), requests);
    PROBE(0, SYS_io_cancel, CONTEXT, &request, filled(DISTINCT, sizeof(struct io_event)));
    request.aio_nbytes = 1ULL << 63;
    PROBE(-EINVAL, SYS_io_submit, CONTEXT, 1, requests);
}

static void probe_events(long result)
{
    static const uint64_t signals = 0x4002;
    static const long timeout[] = {5, 500};
    const long mask[] = {(long)&signals, sizeof signals};
    const void *events = filled(DISTINCT, 2 * sizeof(struct io_event));

    PROBE(result, SYS_io_getevents, CONTEXT, -1L, 2, events, timeout);
    PROBE(result, SYS_io_pgetevents, CONTEXT, 1, 2, events, timeout, mask);
}

void probes(void)
{
    PROBE(0, SYS_io_setup, DIRTY(-1), &(long){CONTEXT});
    PROBE(-EAGAIN, SYS_io_setup, 1, filled(ZEROS, 8));
    PROBE(0, SYS_io_destroy, CONTEXT);
    PROBE(-EINVAL, SYS_io_submit, 0, -1L, filled(ZEROS, 8));
    for (uint16_t opcode = 0; opcode <= 9; opcode++)
        for (uint32_t flags = 0; flags <= 4; flags++)
            probe_request(opcode, flags);
    probe_events(-EINTR);
    for (long count = 0; count <= 3; count++)
        probe_events(count);
}
