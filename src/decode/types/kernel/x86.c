/* The segment descriptors of x86. */
#include "decode/decoder.h"

enum { SEGMENT_WORD_WIDTH = 8 };

EXTERN_TYPE(segment_word)
{
    struct value *word = decode_type(decoder, TYPE(x32), place);

    word->width = SEGMENT_WORD_WIDTH;
    return word;
}

EXTERN_TYPE(requested_user_desc)
{
    struct value *desc = decode_type(decoder, TYPE(user_desc_entry), place);

    if (desc->kind != VALUE_STRUCT)
        return desc;

    struct value *filled =
        decode_type(decoder, TYPE(user_desc), place_at(place.address, PHASE_EXIT));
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
