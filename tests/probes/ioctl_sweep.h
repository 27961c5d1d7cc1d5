/* Sweeps that find an ioctl's names and branches without naming its fields. */
#ifndef IOCTL_SWEEP_H
#define IOCTL_SWEEP_H

#include "fill.h"

#include <linux/ioctl.h>

/* Each flag, and the small numbers, in one 32-bit word of an argument that is otherwise a copy. */
static inline void probe_word(unsigned request, const void *model, size_t size, size_t offset)
{
    for (uint32_t i = 0; i < 48; i++) {
        char *copy = at_page_end(model, size);
        uint32_t word = i < 32 ? 1U << i : i - 32;

        memcpy(copy + offset, &word, sizeof word);
        PROBE(0, SYS_ioctl, -1, request, copy);
    }
}

/* Requests whose numbers give the size of their argument. */
static inline void probe_sized_ioctls(const unsigned *requests, size_t count)
{
    for (size_t i = 0; i < count; i++)
        probe_ioctl(requests[i], _IOC_SIZE(requests[i]));
}

/* An argument that stays as it is, in a call that succeeds and in one that fails. */
static inline void probe_outcomes(unsigned request, const void *argument, size_t size)
{
    PROBE(0, SYS_ioctl, -1, request, at_page_end(argument, size));
    PROBE(-EINVAL, SYS_ioctl, -1, request, at_page_end(argument, size));
}

/* An argument that the call overwrites. */
static inline void probe_change(long result, unsigned request, const void *before,
                                const void *after, size_t size)
{
    void *argument = at_page_end(before, size);

    during_next_probe(argument, after, size);
    PROBE(result, SYS_ioctl, -1, request, argument);
}

#endif
