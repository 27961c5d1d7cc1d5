/* Writes the values that have no parts. */
#ifndef OUTPUT_TEXT_SCALAR_H
#define OUTPUT_TEXT_SCALAR_H

#include "output/text_value.h"

/* traits: VALUE_SIGNED, VALUE_HEX or VALUE_OCTAL. */
void text_add_integer(struct buffer *out, uint64_t number, unsigned traits);

/* An integer value, which may stand for a character or have a width. */
void text_add_number(struct buffer *out, const struct text_style *style, const struct value *value);

void text_add_address(struct buffer *out, const struct text_style *style,
                      const struct value *value);
void text_add_bytes(struct buffer *out, const struct text_style *style, const struct value *value);

/* With the fewest digits that give the same number back. */
void text_add_float(struct buffer *out, const struct value *value);

/* In local time. Nothing, if the calendar does not reach that far. */
void text_add_date(struct buffer *out, const struct value *value);

#endif
