/* Strings of wchar_t, which is UTF-32 on every ABI. */
#include "decode/decoder.h"

enum { WIDTH = sizeof(uint32_t), AT_ONCE = 64 };
enum { LAST_CHARACTER = 0x10ffff, REPLACEMENT = 0xfffd };

static void add_utf8(struct buffer *text, uint32_t character)
{
    static const uint8_t leads[] = {0, 0xc0, 0xe0, 0xf0};

    if (character > LAST_CHARACTER)
        character = REPLACEMENT;

    int more = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
    buffer_add_char(text, (char)(leads[more] | character >> 6 * more));
    while (more-- > 0)
        buffer_add_char(text, (char)(0x80 | (character >> 6 * more & 0x3f)));
}

EXTERN_TYPE(c_wide_chars)
{
    size_t limit = MIN(decoder->options->string_limit, decoder_budget(decoder) / WIDTH / 4);
    size_t window = MIN(parameters[0], limit + 1), count = 0;
    auto_buffer struct buffer text = {0};

    place.is_text = true;
    if (place_is_pending(decoder, place))
        return decode_pending(decoder);
    for (struct place rest = place; count < window; count++, rest = place_offset(rest, WIDTH)) {
        if (rest.size < WIDTH)
            place_load_some(decoder, &rest, MIN(window - count, AT_ONCE + count) * WIDTH);
        if (rest.size < WIDTH)
            return value_unread(decoder->arena, place.address);

        uint32_t character = (uint32_t)place_unsigned(rest, 0, WIDTH);
        if (character == 0)
            break;
        if (count < limit)
            add_utf8(&text, character);
    }

    const char *copy = arena_copy(decoder->arena, buffer_text(&text), text.length);
    struct value *value = value_bytes(decoder->arena, copy, text.length);
    if (count > limit)
        value->traits |= VALUE_TRUNCATED;
    return value;
}
