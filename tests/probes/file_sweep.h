/* Values that the probes of file calls share. */
#ifndef FILE_SWEEP_H
#define FILE_SWEEP_H

#include "probe.h"

#include <limits.h>

/* A 64-bit argument, as the one or two registers that hold it. Pass it to PROBE. */
#ifdef __LP64__
#define WIDE(value) (value)
#else
#define WIDE(value) (uint32_t)(value), (uint32_t)((uint64_t)(value) >> 32)
#endif

/* Calls back with no bits, each bit, all but each of the low bits, and all of them. */
static inline void sweep_bits(void (*callback)(unsigned long bits))
{
    callback(0);
    for (size_t bit = 0; bit < 32; bit++)
        callback(1UL << bit);
    for (size_t bit = 0; bit < 4; bit++)
        callback(~(1U << bit));
    callback(DIRTY(0));
    callback(DIRTY(1));
    callback(ULONG_MAX);
}

/* Calls back with an object: whole, for a call that fails, cut short, and missing. */
static inline void sweep_pointers(void (*callback)(long result, void *pointer), const void *object,
                                  size_t size)
{
    callback(0, at_page_end(object, size));
    callback(-EINVAL, at_page_end(object, size));
    callback(0, at_page_end(object, size - 1));
    callback(0, NULL);
}

/* Fills an object so that no two neighbouring fields are equal, and each has its sign bit set. */
static inline void *fill_pattern(void *object, size_t size)
{
    for (size_t i = 0; i < size; i++)
        ((unsigned char *)object)[i] = (unsigned char)(0x80 + i % 127);
    return object;
}

#endif
