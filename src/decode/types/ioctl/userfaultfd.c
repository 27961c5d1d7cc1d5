/* The handshake that begins the use of a userfaultfd. */
#include "decode/decoder.h"

EXTERN_TYPE(uffd_negotiated_features)
{
    const struct type *features = TYPE(uffd_features);
    struct value *asked = decode_type(decoder, features, place);
    struct value *granted = decode_type(decoder, features, place_at(place.address, PHASE_EXIT));

    /* At entry, what was granted is pending, and that is enough to bring the decoder back. */
    if (decoder->failed || granted->kind != VALUE_FLAGS || granted->number == asked->number)
        return asked;

    struct value *again = value_notation(decoder->arena, "features=%");
    value_add(again, "features", granted);
    return value_changed(decoder->arena, asked, again);
}
