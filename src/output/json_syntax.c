#include "output/json_syntax.h"

#include "base/text.h"
#include "output/quote.h"

static void add_escape(struct buffer *out, unsigned char code)
{
    static const char letters[UINT8_MAX + 1] = {
        ['"'] = '"', ['\\'] = '\\', ['\n'] = 'n', ['\r'] = 'r', ['\t'] = 't'};

    if (letters[code]) {
        buffer_add_bytes(out, (char[]){'\\', letters[code]}, 2);
    } else {
        buffer_add(out, "\\u");
        buffer_add_digits(out, code, 16, 4);
    }
}

/* One that is not plain. Returns its length, or 0 for a byte that is not UTF-8. */
static size_t add_character(struct buffer *out, const unsigned char *at, size_t available)
{
    size_t size = *at < 0x80 ? 1 : utf8_sequence_length(at, available);

    if (size == 0)
        buffer_add(out, "\\ufffd");
    else if (size == 1 || (*at == 0xc2 && at[1] < 0xa0))
        add_escape(out, at[size - 1]);
    else
        buffer_add_bytes(out, at, size);
    return size;
}

bool json_add_bytes(struct buffer *out, const char *bytes, size_t length)
{
    const unsigned char *at = (const unsigned char *)bytes, *end = at + length;
    bool valid = true;

    buffer_add_char(out, '"');
    while (at < end) {
        at += quote_copy_plain(out, (const char *)at, (size_t)(end - at));
        if (at == end)
            break;

        size_t size = add_character(out, at, (size_t)(end - at));
        valid &= size > 0;
        at += MAX(size, 1);
    }
    buffer_add_char(out, '"');
    return valid;
}

static OUT_OF_LINE void add_any_string(struct buffer *out, const char *text)
{
    json_add_bytes(out, text, strlen(text));
}

static inline void add_string(struct buffer *out, const char *text)
{
    size_t start = out->length;

    buffer_add_char(out, '"');
    if (text[quote_copy_plain(out, text, USUAL_NAME_LENGTH)] == '\0') {
        buffer_add_char(out, '"');
        return;
    }
    out->length = start;
    add_any_string(out, text);
}

void json_add_string(struct buffer *out, const char *text)
{
    add_string(out, text);
}

void json_add_hex_bytes(struct buffer *out, const char *bytes, size_t length)
{
    buffer_add_char(out, '"');
    for (size_t i = 0; i < length; i++)
        buffer_add_digits(out, (unsigned char)bytes[i], 16, 2);
    buffer_add_char(out, '"');
}

void json_add_address(struct buffer *out, uint64_t address)
{
    buffer_add(out, "\"0x");
    buffer_add_digits(out, address, 16, 1);
    buffer_add_char(out, '"');
}

void json_add_time_by(struct wall_clock *clock, struct buffer *out, nanoseconds wall)
{
    wall_clock_add_second(clock, out, wall, gmtime_r, "\"%FT%T.");
    buffer_add_digits(out, (uint64_t)(wall % SECOND), 10, 9);
    buffer_add(out, "Z\"");
}

void json_add_time(struct buffer *out, nanoseconds wall)
{
    json_add_time_by(&(struct wall_clock){0}, out, wall);
}

void json_add_key(struct buffer *out, const char *key)
{
    json_add_separator(out);
    add_string(out, key);
    buffer_add_char(out, ':');
}

void json_open_array(struct buffer *out, const char *key)
{
    json_add_key(out, key);
    buffer_add_char(out, '[');
}

void json_open_object(struct buffer *out, const char *key)
{
    json_add_key(out, key);
    buffer_add_char(out, '{');
}

void json_open_element(struct buffer *out)
{
    json_add_separator(out);
    buffer_add_char(out, '{');
}

void json_add_text_member(struct buffer *out, const char *key, const char *text)
{
    json_add_key(out, key);
    if (text)
        json_add_string(out, text);
    else
        buffer_add(out, "null");
}

void json_add_number_member(struct buffer *out, const char *key, int64_t number)
{
    json_add_key(out, key);
    buffer_add_signed(out, number);
}

void json_add_known_member(struct buffer *out, const char *key, int64_t number, bool is_known)
{
    if (is_known)
        json_add_number_member(out, key, number);
    else
        json_add_text_member(out, key, NULL);
}

void json_add_bool_member(struct buffer *out, const char *key, bool value)
{
    json_add_key(out, key);
    buffer_add(out, value ? "true" : "false");
}

void json_add_time_member(struct buffer *out, const char *key, nanoseconds moment)
{
    json_add_key(out, key);
    json_add_time(out, clock_to_wall(moment));
}

void json_add_address_member(struct buffer *out, const char *key, uint64_t address)
{
    json_add_key(out, key);
    json_add_address(out, address);
}

void json_begin_object(struct buffer *out, const char *type)
{
    buffer_add_char(out, '{');
    json_add_text_member(out, "type", type);
}

void json_add_header(struct buffer *out)
{
    buffer_add_format(out, "{\"type\":\"header\",\"format\":\"trace\",\"version\":%d}\n",
                      JSON_FORMAT_VERSION);
}
