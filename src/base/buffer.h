/* A growing run of bytes, for building text. */
#ifndef BASE_BUFFER_H
#define BASE_BUFFER_H

#include "base/base.h"

#include <stdarg.h>
#include <string.h>

/* A zeroed buffer is empty and ready. */
struct buffer {
    char *bytes;
    size_t length, capacity;
};

void buffer_grow(struct buffer *buffer, size_t extra);
void buffer_free(struct buffer *buffer);

#define auto_buffer __attribute__((cleanup(buffer_free)))

/* Where the next size bytes go. The caller writes them and adds to length. */
static inline char *buffer_reserve(struct buffer *buffer, size_t size)
{
    if (buffer->capacity - buffer->length <= size)
        buffer_grow(buffer, size);
    return buffer->bytes + buffer->length;
}

/* Adds size bytes, for the caller to fill. */
static inline char *buffer_extend(struct buffer *buffer, size_t size)
{
    char *start = buffer_reserve(buffer, size);

    buffer->length += size;
    return start;
}

static inline void buffer_add_bytes(struct buffer *buffer, const void *bytes, size_t size)
{
    memcpy(buffer_extend(buffer, size), bytes, size);
}

static inline void buffer_add(struct buffer *buffer, const char *text)
{
    buffer_add_bytes(buffer, text, strlen(text));
}

static inline void buffer_add_char(struct buffer *buffer, char c)
{
    *buffer_extend(buffer, 1) = c;
}

static inline void buffer_add_repeated(struct buffer *buffer, char c, size_t count)
{
    memset(buffer_extend(buffer, count), c, count);
}

/* In lower case, with no prefix, and zeros in front up to min_digits. radix: 8, 10 or 16. */
void buffer_add_digits(struct buffer *buffer, uint64_t value, unsigned radix, unsigned min_digits);

/* In decimal, with spaces in front up to width. */
void buffer_add_aligned(struct buffer *buffer, uint64_t value, unsigned width);

static inline void buffer_add_unsigned(struct buffer *buffer, uint64_t value)
{
    if (value < 10)
        buffer_add_char(buffer, (char)('0' + value));
    else
        buffer_add_digits(buffer, value, 10, 1);
}

static inline void buffer_add_signed(struct buffer *buffer, int64_t value)
{
    if (value < 0)
        buffer_add_char(buffer, '-');
    buffer_add_unsigned(buffer, value < 0 ? -(uint64_t)value : (uint64_t)value);
}

void buffer_add_format(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2);
void buffer_add_vformat(struct buffer *buffer, const char *format, va_list args)
    __attribute__((format(printf, 2, 0)));

/* Removes size bytes at offset. */
void buffer_cut(struct buffer *buffer, size_t offset, size_t size);

/* The contents as a string, valid until the buffer next changes. */
char *buffer_text(struct buffer *buffer);

#endif
