/* Writes the values that are a number and nothing more. */
#ifndef OUTPUT_TEXT_NUMBER_H
#define OUTPUT_TEXT_NUMBER_H

#include "base/buffer.h"
#include "decode/value.h"

/* traits: VALUE_SIGNED, VALUE_HEX or VALUE_OCTAL. */
void text_add_integer(struct buffer *out, uint64_t number, unsigned traits);

/* With the fewest digits that give the same number back. */
void text_add_float(struct buffer *out, const struct value *value);

/* In local time. Nothing, if the calendar does not reach that far. */
void text_add_date(struct buffer *out, const struct value *value);

#endif
