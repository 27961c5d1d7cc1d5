/* The segment descriptors of x86. */
#include "decode/decoder.h"

#include <string.h>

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

EXTERN_TYPE(modify_ldt_result)
{
    enum { MAX_ERRNO = 4095 };
    uint64_t number = place_unsigned(place, 0, decoder->abi->word_size);
    struct value *result = value_integer(decoder->arena, number, 0);
    uint32_t error = -(uint32_t)number;

    if (error == 0 || error > MAX_ERRNO || !errno_name(error))
        return result;

    struct value *explained = value_notation(decoder->arena, "% % (%)");
    explained->meaning = value_add(explained, NULL, result);
    value_add_name(decoder->arena, explained, errno_name(error));
    value_add_name(decoder->arena, explained, strerror((int)error));
    return explained;
}
