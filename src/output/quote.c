#include "output/quote.h"

static bool is_printable(unsigned char c)
{
    return c >= ' ' && c <= '~';
}

static bool is_spacing(unsigned char c)
{
    return c >= '\t' && c <= '\r';
}

static bool is_binary(const char *bytes, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if (!is_printable((unsigned char)bytes[i]) && !is_spacing((unsigned char)bytes[i]))
            return true;
    return false;
}

bool quote_is_all_hex(const char *bytes, size_t length, enum hex_style style)
{
    return style == HEX_ALWAYS || (style == HEX_IF_BINARY && is_binary(bytes, length));
}

const bool quote_is_plain[UINT8_MAX + 1] = {
    [' ' ... '!'] = true, ['#' ... '['] = true, [']' ... '~'] = true};

enum { LONGEST_ESCAPE = 4 };

/* These return where the next byte goes. */

static char *put_hex(char *to, unsigned char c)
{
    *to++ = '\\';
    *to++ = 'x';
    *to++ = "0123456789abcdef"[c >> 4];
    *to++ = "0123456789abcdef"[c & 15];
    return to;
}

static char *put_octal(char *to, unsigned char c, bool full)
{
    *to++ = '\\';
    if (full || c >> 6)
        *to++ = (char)('0' + (c >> 6));
    if (full || c >> 3)
        *to++ = (char)('0' + (c >> 3 & 7));
    *to++ = (char)('0' + (c & 7));
    return to;
}

static inline char *put_escaped(char *to, const char *at, const char *end, enum hex_style style)
{
    unsigned char c = (unsigned char)*at;
    bool full = style == HEX_NEVER_FULL_OCTAL;
    bool has_letter = is_spacing(c) || (full && (c == '\a' || c == '\b'));

    if (has_letter || c == '"' || c == '\\') {
        *to++ = '\\';
        *to++ = has_letter ? "abtnvfr"[c - '\a'] : (char)c;
        return to;
    }
    if (style == HEX_ESCAPES)
        return put_hex(to, c);
    return put_octal(to, c, full || (at + 1 < end && at[1] >= '0' && at[1] <= '7'));
}

static OUT_OF_LINE char *put_with_more_escapes(char *to, const char *bytes, const char *end,
                                               enum hex_style style, const char *also)
{
    bool hex = quote_is_all_hex(bytes, (size_t)(end - bytes), style);

    for (const char *at = bytes; at < end; at++) {
        if (hex)
            to = put_hex(to, (unsigned char)*at);
        else if (quote_is_plain[(unsigned char)*at] && !strchr(also, *at))
            *to++ = *at;
        else
            to = put_escaped(to, at, end, style);
    }
    return to;
}

static char *put_text(char *to, const char *bytes, const char *end, enum hex_style style)
{
    for (const char *at = bytes; at < end; at++) {
        if (quote_is_plain[(unsigned char)*at])
            *to++ = *at;
        else
            to = put_escaped(to, at, end, style);
    }
    return to;
}

void quote_bytes(struct buffer *out, const char *bytes, size_t length, enum hex_style style,
                 const char *also)
{
    if (length == 0)
        return;

    char *to = buffer_reserve(out, LONGEST_ESCAPE * length);
    if (*also || style == HEX_IF_BINARY || style == HEX_ALWAYS)
        to = put_with_more_escapes(to, bytes, bytes + length, style, also);
    else
        to = put_text(to, bytes, bytes + length, style);
    out->length = (size_t)(to - out->bytes);
}

void quote_name(struct buffer *out, const char *name)
{
    name += quote_copy_plain(out, name, USUAL_NAME_LENGTH);
    if (*name != '\0')
        quote_bytes(out, name, strlen(name), HEX_NEVER, "");
}
