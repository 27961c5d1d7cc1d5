/* io_uring_setup and io_uring_enter. */
#include "fill.h"

#include <linux/io_uring.h>

enum { ENTER_EXT_ARG_REG = 1 << 6 };

static void probe_setup(void)
{
    static struct io_uring_params params = {.flags = 1 << 30};

    for (enum filling filling = ZEROS; filling < FILLINGS; filling++) {
        PROBE(0, SYS_io_uring_setup, DIRTY(-1), filled(filling, sizeof params));
        PROBE(-EINVAL, SYS_io_uring_setup, 1, filled(filling, sizeof params));
    }
    PROBE(-EFAULT, SYS_io_uring_setup, 1, filled(ZEROS, sizeof params - 1));
    during_next_probe(&params.sq_entries, &(uint32_t){256}, sizeof(uint32_t));
    PROBE(0, SYS_io_uring_setup, 256, &params);
}

static void probe_enter(void)
{
    static const uint64_t signals = 0x4002, timeout[2] = {5, 500};
    struct io_uring_getevents_arg wait = {(uintptr_t)&signals, sizeof signals, 7,
                                          (uintptr_t)timeout};

    for (int bit = 0; bit < 32; bit++)
        PROBE(1, SYS_io_uring_enter, DIRTY(0), -1, DIRTY(1), 1U << bit, NULL, 0);
    PROBE(1, SYS_io_uring_enter, 0, 1, 1, 0, &signals, sizeof signals);
    PROBE(1, SYS_io_uring_enter, 0, 1, 1, 0, &signals, 3);
    PROBE(1, SYS_io_uring_enter, 0, 1, 1, -1, 64, 24);
    PROBE(1, SYS_io_uring_enter, 0, 1, 1, ENTER_EXT_ARG_REG, 64, 24);
    PROBE(1, SYS_io_uring_enter, 0, 1, 1, IORING_ENTER_EXT_ARG, &wait, sizeof wait);
    PROBE(1, SYS_io_uring_enter, 0, 1, 1, IORING_ENTER_EXT_ARG, filled(ZEROS, sizeof wait), 0);
}

void probes(void)
{
    probe_setup();
    probe_enter();
}
