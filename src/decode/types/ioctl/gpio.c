/* GPIO structs, of which a call reads some fields and writes the others. */
#include "decode/decoder.h"

EXTERN_TYPE(gpio_exchange)
{
    const struct type *message = TYPE(gpio_message);
    struct value *before = decode_type(decoder, message, place, parameters[0], false);

    if (before->kind == VALUE_UNREAD || decoder->failed)
        return before;

    struct value *after =
        decode_type(decoder, message, place_at(place.address, PHASE_EXIT), parameters[0], true);
    return after->kind == VALUE_UNREAD ? before : value_changed(decoder->arena, before, after);
}
