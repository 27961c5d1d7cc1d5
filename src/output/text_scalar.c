#include "output/text_scalar.h"

#include <float.h>
#include <time.h>

static OUT_OF_LINE void add_octal(struct buffer *out, uint64_t number)
{
    buffer_add(out, "0");
    buffer_add_digits(out, number, 8, 2);
}

static OUT_OF_LINE void add_hex(struct buffer *out, uint64_t number)
{
    buffer_add(out, "0x");
    buffer_add_digits(out, number, 16, 1);
}

static OUT_OF_LINE void add_negative(struct buffer *out, uint64_t number)
{
    buffer_add_signed(out, (int64_t)number);
}

void text_add_integer(struct buffer *out, uint64_t number, unsigned traits)
{
    if (traits & VALUE_OCTAL)
        add_octal(out, number);
    else if ((traits & VALUE_HEX) && number != 0)
        add_hex(out, number);
    else if ((traits & VALUE_SIGNED) && (int64_t)number < 0)
        add_negative(out, number);
    else
        buffer_add_unsigned(out, number);
}

void text_add_float(struct buffer *out, const struct value *value)
{
    double number = value_as_double(value);
    bool is_single = value->traits & VALUE_SINGLE;
    char text[32];

    for (int digits = is_single ? FLT_DIG : DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, number);
        if ((is_single ? strtof(text, NULL) : strtod(text, NULL)) == number)
            break;
    }
    buffer_add(out, text);
    if (!strpbrk(text, ".ein"))
        buffer_add(out, ".0");
}

void text_add_date(struct buffer *out, const struct value *value)
{
    time_t seconds = (time_t)value->number;
    struct tm local;
    char text[64];

    if (!localtime_r(&seconds, &local))
        return;
    buffer_add_bytes(out, text, strftime(text, sizeof text, "%FT%T", &local));
    if (value->fraction != 0) {
        buffer_add(out, ".");
        buffer_add_digits(out, value->fraction, 10, value->fraction_digits);
    }
    buffer_add_bytes(out, text, strftime(text, sizeof text, "%z", &local));
}

static OUT_OF_LINE void add_character(struct buffer *out, const struct text_style *style,
                                      char character)
{
    buffer_add(out, "'");
    if (character == '"' || character == '\'')
        buffer_add(out, character == '"' ? "\"" : "\\'");
    else if (character == '\0' && style->hex == HEX_NEVER_FULL_OCTAL)
        buffer_add(out, "\\0");
    else
        quote_bytes(out, &character, 1, style->hex, "");
    buffer_add(out, "'");
}

void text_add_number(struct buffer *out, const struct text_style *style, const struct value *value)
{
    if ((value->traits & VALUE_CHARACTER) && value->number <= UINT8_MAX)
        add_character(out, style, (char)value->number);
    else if (value->width > 0)
        buffer_add_format(out, "%#0*llx", value->width, (unsigned long long)value->number);
    else
        text_add_integer(out, value->number, value->traits);
}

void text_add_address(struct buffer *out, const struct text_style *style, const struct value *value)
{
    if (value->number == 0 && !style->nil)
        buffer_add(out, "NULL");
    else if (value->number == 0 && value->kind == VALUE_UNREAD)
        buffer_add(out, "nil");
    else
        text_add_integer(out, value->number, VALUE_HEX);
}

void text_add_bytes(struct buffer *out, const struct text_style *style, const struct value *value)
{
    enum hex_style hex = value->traits & VALUE_HEX ? HEX_ALWAYS : style->hex;
    size_t length = value_text_length(value);

    if (length < value->length && quote_is_all_hex(value->text, length, hex))
        length = value->length;
    buffer_add_char(out, '"');
    quote_bytes(out, value->text, length, hex, "");
    buffer_add_char(out, '"');
    if ((value->traits & VALUE_TRUNCATED) && length == value->length)
        buffer_add(out, "...");
}
