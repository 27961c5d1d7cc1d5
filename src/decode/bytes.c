/* Decodes buffers and strings. */
#include "decode/decoder.h"

enum { FIRST_GUESS = 256 };

static inline struct value *cut(struct decoder *decoder, const struct place *place, size_t length,
                                bool truncated)
{
    struct value *value = value_bytes(decoder->arena, place->bytes, length);

    if (truncated)
        value->traits |= VALUE_TRUNCATED;
    return value;
}

/* Most strings are short, and reading far past the end of one costs time. */
static struct value *decode_string(struct decoder *decoder, struct place *place, size_t window,
                                   size_t limit)
{
    for (size_t wanted = MIN(window, FIRST_GUESS);; wanted = MIN(window, 16 * wanted)) {
        place_load_some(decoder, place, wanted);

        size_t loaded = MIN(place->size, window);
        size_t length = loaded > 0 ? strnlen((const char *)place->bytes, loaded) : 0;
        if (length < loaded || loaded == window)
            return cut(decoder, place, MIN(length, limit), length > limit);
        if (loaded < wanted)
            return value_unread(decoder->arena, place->address);
    }
}

struct value *decode_bytes_at(struct decoder *decoder, struct place *place, uint64_t length,
                              uint32_t traits)
{
    size_t limit = decoder_budget(decoder) / 2;
    struct value *value;

    place->is_text = true;
    if (place_is_pending(decoder, *place))
        return decode_pending(decoder);
    if (place->address != extend(place->address, decoder->abi->word_size, false))
        return value_unread(decoder->arena, place->address);
    if (!(traits & TYPE_WHOLE))
        limit = MIN(limit, decoder->options->string_limit);
    else if ((traits & TYPE_TERMINATED) && length > 0)
        limit = MIN(limit, length - 1); /* its last byte ought to be the NUL */

    size_t window = MIN(length, limit + 1);
    if (traits & TYPE_TERMINATED)
        value = decode_string(decoder, place, window, limit);
    else if (!(value = place_load(decoder, place, window)))
        value = cut(decoder, place, MIN(length, limit), length > limit);
    if (value->kind != VALUE_BYTES)
        return value;
    if (traits & TYPE_HEX)
        value->traits |= VALUE_HEX;
    if (traits & TYPE_OPTIONAL_NUL)
        value->traits |= VALUE_OPTIONAL_NUL;
    if ((traits & TYPE_EXPECTED_NUL) && length > 0 && value->length == length)
        value->traits |= VALUE_TRUNCATED;
    return value;
}
