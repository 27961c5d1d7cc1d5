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

static void add_escaped(struct buffer *out, unsigned char c, bool digit_follows)
{
    buffer_add_char(out, '\\');
    if (c == '"' || c == '\\')
        buffer_add_char(out, (char)c);
    else if (is_spacing(c))
        buffer_add_char(out, "tnvfr"[c - '\t']);
    else
        buffer_add_digits(out, c, 8, digit_follows ? 3 : 1);
}

void quote_bytes(struct buffer *out, const char *bytes, size_t length, enum hex_style style,
                 const char *also)
{
    bool hex = style == HEX_ALWAYS || (style == HEX_IF_BINARY && is_binary(bytes, length));

    for (size_t i = 0; i < length; i++) {
        unsigned char c = (unsigned char)bytes[i];
        if (hex) {
            buffer_add(out, "\\x");
            buffer_add_digits(out, c, 16, 2);
        } else if (is_printable(c) && c != '"' && c != '\\' && !(*also && strchr(also, c))) {
            buffer_add_char(out, (char)c);
        } else {
            add_escaped(out, c, i + 1 < length && bytes[i + 1] >= '0' && bytes[i + 1] <= '7');
        }
    }
}
