/* The priority of an asynchronous request. */
#include "decode/decoder.h"

EXTERN_TYPE(aio_priority)
{
    uint64_t priority = place_unsigned(place, 0, sizeof(uint16_t));
    struct value *number = value_integer(decoder->arena, priority, VALUE_HEX);

    if (decoder->options->constants == CONSTANTS_RAW)
        return number;

    struct value *parts = decode_number(decoder, TYPE(io_priority_parts), priority);
    if (decoder->options->constants == CONSTANTS_NAMED)
        return parts;

    /* Unlike an ordinary comment, this one shows the class both ways too. */
    struct value *both = value_notation(decoder->arena, "% /* % */");
    value_add(both, "number", number);
    value_add(both, "parts", parts);
    return both;
}
