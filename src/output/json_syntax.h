/* The pieces of JSON text. */
#ifndef OUTPUT_JSON_SYNTAX_H
#define OUTPUT_JSON_SYNTAX_H

#include "output/wall_clock.h"

enum { JSON_FORMAT_VERSION = 1 };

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

/* These begin a member, or an object in an array. The caller closes it. */
void json_open_array(struct buffer *out, const char *key);
void json_open_object(struct buffer *out, const char *key);
void json_open_element(struct buffer *out);

/* A key with its value. A NULL text is null. */
void json_add_text_member(struct buffer *out, const char *key, const char *text);
void json_add_number_member(struct buffer *out, const char *key, int64_t number);
void json_add_bool_member(struct buffer *out, const char *key, bool value);
void json_add_address_member(struct buffer *out, const char *key, uint64_t address);

/* A moment of clock_now. */
void json_add_time_member(struct buffer *out, const char *key, nanoseconds moment);

/* The number, or null. */
void json_add_known_member(struct buffer *out, const char *key, int64_t number, bool is_known);

/* Begins a line: {"type":"TYPE" */
void json_begin_object(struct buffer *out, const char *type);

/* The line that starts every JSON log. */
void json_add_header(struct buffer *out);

#endif
