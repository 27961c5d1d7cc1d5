/* Writes a program's bytes as printable ASCII, in the manner of a C string. */
#ifndef OUTPUT_QUOTE_H
#define OUTPUT_QUOTE_H

#include "base/buffer.h"

enum hex_style {
    HEX_NEVER,
    HEX_NEVER_FULL_OCTAL, /* \001, but \a and \b */
    HEX_ESCAPES,          /* in place of octal ones */
    HEX_IF_BINARY,        /* all of a string that has any byte outside ASCII text */
    HEX_ALWAYS,
};

/* The bytes that stand for themselves, in C and in JSON. */
extern const bool quote_is_plain[UINT8_MAX + 1];

/* A name is nearly always plain and no longer than this, so it is copied without being measured. */
enum { USUAL_NAME_LENGTH = 32 };

/* Adds bytes for as long as they are plain, up to a limit. Returns how many. */
static inline size_t quote_copy_plain(struct buffer *out, const char *bytes, size_t limit)
{
    char *to = buffer_reserve(out, limit);
    size_t count = 0;

    for (; count < limit && quote_is_plain[(unsigned char)bytes[count]]; count++)
        to[count] = bytes[count];
    out->length += count;
    return count;
}

bool quote_is_all_hex(const char *bytes, size_t length, enum hex_style style);

/* Adds no quotes. The characters of also are escaped too. */
void quote_bytes(struct buffer *out, const char *bytes, size_t length, enum hex_style style,
                 const char *also);

/* A name that came from a program, safe to put in a message. */
void quote_name(struct buffer *out, const char *name);

#endif
