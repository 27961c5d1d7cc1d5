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

bool quote_is_all_hex(const char *bytes, size_t length, enum hex_style style);

/* Adds no quotes. The characters of also are escaped too. */
void quote_bytes(struct buffer *out, const char *bytes, size_t length, enum hex_style style,
                 const char *also);

/* A name that came from a program, safe to put in a message. */
static inline void quote_name(struct buffer *out, const char *name)
{
    quote_bytes(out, name, strlen(name), HEX_NEVER, "");
}

#endif
