/* The pieces of JSON text. */
#ifndef OUTPUT_JSON_SYNTAX_H
#define OUTPUT_JSON_SYNTAX_H

#include "output/wall_clock.h"

enum { JSON_FORMAT_VERSION = 1 };

/* The length of the UTF-8 sequence at bytes, or 0 if it is not one (RFC 3629, section 4). */
size_t utf8_sequence_length(const unsigned char *bytes, size_t available);

/* Writes a string, with U+FFFD for each byte that is not UTF-8. Returns whether there was none.
 * Control characters are escaped, those of C1 too, so the text is safe on a terminal. */
bool json_add_bytes(struct buffer *out, const char *bytes, size_t length);
void json_add_string(struct buffer *out, const char *text);
void json_add_hex_bytes(struct buffer *out, const char *bytes, size_t length);
void json_add_address(struct buffer *out, uint64_t address);

/* RFC 3339, in UTC, to the nanosecond. */
void json_add_time(struct buffer *out, nanoseconds wall);
void json_add_time_by(struct wall_clock *clock, struct buffer *out, nanoseconds wall);

/* A comma, unless this is the first item of its array or object, or out is empty. */
static inline void json_add_separator(struct buffer *out)
{
    char last = out->length > 0 ? out->bytes[out->length - 1] : '[';

    if (last != '[' && last != '{')
        buffer_add_char(out, ',');
}

void json_add_key(struct buffer *out, const char *key);

/* A key with its value. A NULL text is null. */
void json_add_text_member(struct buffer *out, const char *key, const char *text);
void json_add_number_member(struct buffer *out, const char *key, int64_t number);

/* The line that starts every JSON log. */
void json_add_header(struct buffer *out);

#endif
