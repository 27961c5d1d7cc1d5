#include "base/buffer.h"

#include <errno.h>

enum { MAX_DIGITS = 22 }; /* of 64 bits in octal */

void buffer_grow(struct buffer *buffer, size_t extra)
{
    buffer->capacity = MAX(2 * buffer->capacity, buffer->length + extra + 64);
    buffer->bytes = xreallocarray(buffer->bytes, buffer->capacity, 1);
}

void buffer_free(struct buffer *buffer)
{
    free(buffer->bytes);
    *buffer = (struct buffer){0};
}

void buffer_add_repeated(struct buffer *buffer, char c, size_t count)
{
    memset(buffer_reserve(buffer, count), c, count);
    buffer->length += count;
}

void buffer_add_digits(struct buffer *buffer, uint64_t value, unsigned radix, unsigned min_digits)
{
    char digits[MAX_DIGITS];
    size_t count = 0;

    do {
        digits[MAX_DIGITS - ++count] = "0123456789abcdef"[value % radix];
        value /= radix;
    } while (value != 0);
    if (count < min_digits)
        buffer_add_repeated(buffer, '0', min_digits - count);
    buffer_add_bytes(buffer, digits + MAX_DIGITS - count, count);
}

void buffer_add_unsigned(struct buffer *buffer, uint64_t value)
{
    buffer_add_digits(buffer, value, 10, 1);
}

void buffer_add_signed(struct buffer *buffer, int64_t value)
{
    if (value < 0)
        buffer_add_char(buffer, '-');
    buffer_add_unsigned(buffer, value < 0 ? -(uint64_t)value : (uint64_t)value);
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
