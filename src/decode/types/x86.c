/* The segment descriptors of x86. */
#include "decode/decoder.h"

#include <inttypes.h>
#include <stdio.h>

EXTERN_TYPE(segment_word)
{
    enum { ROOM = sizeof "0xffffffff" };
    uint32_t word = (uint32_t)place_unsigned(place, 0, sizeof word);
    char *digits = arena_alloc(decoder->arena, ROOM);

    snprintf(digits, ROOM, "%#08" PRIx32, word);

    struct value *value = value_notation(decoder->arena, digits);
    value->meaning = value_integer(decoder->arena, word, VALUE_HEX);
    return value;
}

EXTERN_TYPE(requested_user_desc)
{
    struct value *desc = decode_type(decoder, TYPE(user_desc_entry), place);

    if (desc->kind != VALUE_STRUCT)
        return desc;

    struct value *filled = decode_type(decoder, TYPE(user_desc), place_at(place.address, PHASE_EXIT));
    if (filled->kind == VALUE_PENDING) {
        value_add(desc, NULL, filled);
    } else if (decoder->failed || filled->kind != VALUE_STRUCT) {
        desc->traits |= VALUE_TRUNCATED;
    } else {
        filled->first = filled->first->next;
        value_adopt(desc, filled);
    }
    return desc;
}
