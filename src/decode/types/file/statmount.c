/* The strings that statmount puts after its struct, which holds their offsets. */
#include "decode/types/common.h"

struct text {
    struct place place;
    uint64_t left;
};

/* parameters: the address of the struct, and its size with the text. */
static struct text text_at(struct decoder *decoder, struct place field, const uint64_t *parameters)
{
    uint64_t offset = TYPE(statmount)->size + place_unsigned(field, 0, sizeof(uint32_t));

    return (struct text){place_at(parameters[0] + offset, field.phase),
                         parameters[1] - MIN(offset, parameters[1])};
}

static struct value *take_string(struct decoder *decoder, struct text *text)
{
    struct value *string =
        decode_bytes(decoder, text->place, text->left, TYPE_TERMINATED | TYPE_WHOLE);
    uint64_t size = string->kind == VALUE_BYTES ? string->length + 1 : text->left;

    text->place = place_offset(text->place, size);
    text->left -= size;
    return string;
}

/* Text shows what it cannot follow as it is, and typed outputs as null. */
static struct value *stray_offset(struct decoder *decoder, struct place field)
{
    struct value *stray = value_notation(decoder->arena, "%");
    uint64_t offset = place_unsigned(field, 0, sizeof(uint32_t));

    value_add(stray, "offset", value_integer(decoder->arena, offset, VALUE_HEX));
    stray->meaning = value_unread(decoder->arena, 0);
    return stray;
}

EXTERN_TYPE(mount_string)
{
    struct text text = text_at(decoder, place, parameters);

    return text.left > 0 ? take_string(decoder, &text) : stray_offset(decoder, place);
}

EXTERN_TYPE(mount_strings)
{
    struct text text = text_at(decoder, place, parameters);

    if (text.left == 0)
        return stray_offset(decoder, place);

    struct value *strings = value_new(decoder->arena, VALUE_ARRAY);
    uint64_t limit = decoder->options->verbose ? UINT64_MAX : decoder->options->string_limit;
    for (uint64_t i = 0; i < parameters[2]; i++) {
        if (text.left == 0) {
            value_add(strings, NULL, decode_unknown(decoder));
            break;
        }
        if (i == limit || decoder_budget(decoder) == 0) {
            strings->traits |= VALUE_TRUNCATED;
            break;
        }
        value_add(strings, NULL, take_string(decoder, &text));
    }
    return strings;
}
