/* The priority of an asynchronous request. */
#include "decode/types/common.h"

EXTERN_TYPE(aio_priority)
{
    uint64_t priority = place_unsigned(place, 0, sizeof(uint16_t));
    struct value *number = value_integer(decoder->arena, priority, VALUE_HEX);

    return decode_io_priority(decoder, number,
                              decode_number(decoder, TYPE(io_priority_parts), priority));
}
