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

static inline void buffer_add_bytes(struct buffer *buffer, const void *bytes, size_t size)
{
    memcpy(buffer_reserve(buffer, size), bytes, size);
    buffer->length += size;
}

static inline void buffer_add(struct buffer *buffer, const char *text)
{
    buffer_add_bytes(buffer, text, strlen(text));
}

static inline void buffer_add_char(struct buffer *buffer, char c)
{
    *buffer_reserve(buffer, 1) = c;
    buffer->length++;
}

void buffer_add_repeated(struct buffer *buffer, char c, size_t count);

/* In lower case, with no prefix, and zeros in front up to min_digits. */
void buffer_add_digits(struct buffer *buffer, uint64_t value, unsigned radix, unsigned min_digits);
void buffer_add_unsigned(struct buffer *buffer, uint64_t value);
void buffer_add_signed(struct buffer *buffer, int64_t value);

void buffer_add_format(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2);
void buffer_add_vformat(struct buffer *buffer, const char *format, va_list args)
    __attribute__((format(printf, 2, 0)));

/* Removes size bytes at offset. */
void buffer_cut(struct buffer *buffer, size_t offset, size_t size);

/* The contents as a string, valid until the buffer next changes. */
char *buffer_text(struct buffer *buffer);

#endif
