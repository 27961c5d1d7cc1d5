#include "output/text_number.h"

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
