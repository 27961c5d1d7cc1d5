#include "base/buffer.h"

#include <errno.h>

void buffer_grow(struct buffer *buffer, size_t extra)
{
    size_t capacity = MAX(2 * buffer->capacity, buffer->length + extra + 64);

    buffer->bytes = xreallocarray(buffer->bytes, capacity, 1);
    buffer->capacity = capacity;
}

void buffer_free(struct buffer *buffer)
{
    free(buffer->bytes);
    *buffer = (struct buffer){0};
}

static unsigned count_bits(uint64_t value)
{
    return 64 - (unsigned)__builtin_clzll(value | 1);
}

/* 1233 / 4096 is just under the logarithm of 2, so the estimate is right or one short. */
static unsigned count_decimal_digits(uint64_t value)
{
    static const uint64_t powers[] = {0,    1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,
                                      1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19};
    unsigned estimate = count_bits(value) * 1233 >> 12;

    return estimate + (value >= powers[estimate]);
}

/* Two digits at a time, since each division waits for the one before. */
static void add_decimal(struct buffer *buffer, uint64_t value, unsigned min_digits)
{
#define TENS(d) d "0" d "1" d "2" d "3" d "4" d "5" d "6" d "7" d "8" d "9"
    static const char pairs[] = TENS("0") TENS("1") TENS("2") TENS("3") TENS("4") TENS("5")
        TENS("6") TENS("7") TENS("8") TENS("9");
    unsigned count = count_decimal_digits(value);

    count = MAX(count, min_digits);
    char *start = buffer_extend(buffer, count);
    for (; count >= 2; count -= 2, value /= 100)
        memcpy(start + count - 2, &pairs[2 * (value % 100)], 2);
    if (count > 0)
        *start = (char)('0' + value);
}

static inline void add_bit_groups(struct buffer *buffer, uint64_t value, unsigned bits,
                                  unsigned min_digits)
{
    unsigned count = MAX((count_bits(value) + bits - 1) / bits, min_digits);

    for (char *start = buffer_extend(buffer, count); count > 0; value >>= bits)
        start[--count] = "0123456789abcdef"[value & ((1U << bits) - 1)];
}

void buffer_add_digits(struct buffer *buffer, uint64_t value, unsigned radix, unsigned min_digits)
{
    if (radix == 10)
        add_decimal(buffer, value, min_digits);
    else if (radix == 16)
        add_bit_groups(buffer, value, 4, min_digits);
    else
        add_bit_groups(buffer, value, 3, min_digits);
}

void buffer_add_aligned(struct buffer *buffer, uint64_t value, unsigned width)
{
    unsigned count = count_decimal_digits(value);

    if (count < width)
        buffer_add_repeated(buffer, ' ', width - count);
    add_decimal(buffer, value, count);
}

void buffer_add_vformat(struct buffer *buffer, const char *format, va_list args)
{
    int saved_errno = errno; /* for %m */
    va_list trial;

    va_copy(trial, args);
    int length = vsnprintf(NULL, 0, format, trial);
    va_end(trial);
    if (length <= 0)
        return;
    char *end = buffer_reserve(buffer, (size_t)length + 1);
    errno = saved_errno;
    vsnprintf(end, (size_t)length + 1, format, args);
    buffer->length += (size_t)length;
}

void buffer_add_format(struct buffer *buffer, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    buffer_add_vformat(buffer, format, args);
    va_end(args);
}

void buffer_cut(struct buffer *buffer, size_t offset, size_t size)
{
    if (size == 0)
        return;
    buffer->length -= size;
    memmove(buffer->bytes + offset, buffer->bytes + offset + size, buffer->length - offset);
}

char *buffer_text(struct buffer *buffer)
{
    *buffer_reserve(buffer, 1) = '\0';
    return buffer->bytes;
}
