/* For memory that a call reads as one type and then fills in as another. */
#ifndef DECODE_TYPES_EXCHANGE_H
#define DECODE_TYPES_EXCHANGE_H

#include "decode/decoder.h"

/* `request => reply`, or only the request if the call failed or the reply cannot be read. */
static inline struct value *decode_exchange(struct decoder *decoder, struct place place,
                                            const struct type *request, const struct type *reply)
{
    struct value *before = decode_type(decoder, request, place);

    if (before->kind == VALUE_UNREAD || decoder->failed)
        return before;

    struct value *after = decode_type(decoder, reply, place_at(place.address, PHASE_EXIT));
    return after->kind == VALUE_UNREAD ? before : value_changed(decoder->arena, before, after);
}

static inline bool place_is_zeroed(struct place place)
{
    for (size_t i = 0; i < place.size; i++)
        if (place.bytes[i] != 0)
            return false;
    return true;
}

#endif
