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

static void add_hex(struct buffer *out, unsigned char c)
{
    buffer_add(out, "\\x");
    buffer_add_digits(out, c, 16, 2);
}

static void add_escaped(struct buffer *out, unsigned char c, enum hex_style style,
                        bool digit_follows)
{
    bool full = style == HEX_NEVER_FULL_OCTAL;
    bool has_letter = is_spacing(c) || (full && (c == '\a' || c == '\b'));

    if (c == '"' || c == '\\' || has_letter) {
        buffer_add_char(out, '\\');
        buffer_add_char(out, has_letter ? "abtnvfr"[c - '\a'] : (char)c);
    } else if (style == HEX_ESCAPES) {
        add_hex(out, c);
    } else {
        buffer_add_char(out, '\\');
        buffer_add_digits(out, c, 8, full || digit_follows ? 3 : 1);
    }
}

void quote_bytes(struct buffer *out, const char *bytes, size_t length, enum hex_style style,
                 const char *also)
{
    bool hex = quote_is_all_hex(bytes, length, style);

    for (size_t i = 0; i < length; i++) {
        unsigned char c = (unsigned char)bytes[i];
        if (hex)
            add_hex(out, c);
        else if (is_printable(c) && c != '"' && c != '\\' && !(*also && strchr(also, c)))
            buffer_add_char(out, (char)c);
        else
            add_escaped(out, c, style,
                        i + 1 < length && bytes[i + 1] >= '0' && bytes[i + 1] <= '7');
    }
}
