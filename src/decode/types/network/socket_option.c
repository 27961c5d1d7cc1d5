/* The values of socket options that the language cannot describe. */
#include "decode/decoder.h"

enum { ICMP_TYPES = 32, MAX_INSTRUCTIONS = 4096 };

EXTERN_TYPE(misfit_option)
{
    return value_unread(decoder->arena, place.address);
}

/* Unlike other buffers, it counts as a struct. */
EXTERN_TYPE(option_bytes)
{
    if (decoder->options->shallow)
        return value_unread(decoder->arena, place.address);
    return decode_bytes(decoder, place, parameters[0], parameters[1] ? TYPE_HEX : 0);
}

/* Text shows the bytes of a field that is not all there. */
EXTERN_TYPE(cut_int)
{
    uint64_t room = parameters[0];
    struct value *number = decode_type(decoder, TYPE(uncut_int), place, parameters[1]);

    if (room >= sizeof(int))
        return number;

    struct value *part = value_notation(decoder->arena, "%");
    value_add(part, "bytes", decode_bytes(decoder, place, room, TYPE_HEX | TYPE_WHOLE));
    part->meaning = number;
    return part;
}

EXTERN_TYPE(socket_filter)
{
    const struct type *instruction = TYPE(socket_instruction);

    if (!decoder->options->verbose)
        return value_unread(decoder->arena, place.address);

    struct array_walk walk = array_walk(decoder, place, parameters[0], instruction->size);
    walk.limit = MAX_INSTRUCTIONS;
    while (array_next(&walk))
        value_add(walk.value, NULL, decode_type(decoder, instruction, walk.element));
    return walk.value;
}

EXTERN_TYPE(port_range)
{
    uint64_t low = place_unsigned(place, 0, 2), high = place_unsigned(place, 2, 2);
    struct value *range = decode_type(decoder, TYPE(x32), place);

    if (range->number == 0 || (high != 0 && low > high) ||
        decoder->options->constants == CONSTANTS_RAW)
        return range;

    struct value *bounds = value_notation(decoder->arena, !low ? "..%" : !high ? "%.." : "%..%");
    if (low)
        value_add(bounds, "low", value_integer(decoder->arena, low, 0));
    if (high)
        value_add(bounds, "high", value_integer(decoder->arena, high, 0));

    /* The comment belongs inside the brackets. */
    struct value *bracketed = value_notation(decoder->arena, "%");
    value_add(bracketed, "range", range)->comment = bounds;
    return bracketed;
}

static struct value *icmp_types(struct decoder *decoder, uint32_t types, unsigned traits)
{
    struct value *list = value_new(decoder->arena, VALUE_ARRAY);

    list->traits = VALUE_SPACED | traits;
    for (unsigned type = 0; type < ICMP_TYPES; type++)
        if (types >> type & 1)
            value_add(list, NULL, decode_number(decoder, TYPE(icmp_type), type));
    return list;
}

/* A set bit blocks a type. Text shows whichever of the two sets is the smaller. */
EXTERN_TYPE(icmp_filter)
{
    size_t size = MIN(parameters[0], sizeof(uint32_t));
    struct value *instead = place_load(decoder, &place, size);

    if (instead)
        return instead;

    uint32_t blocked = (uint32_t)(place_unsigned(place, 0, size) | UINT64_MAX << 8 * size);
    struct value *members = icmp_types(decoder, blocked, 0);
    if (__builtin_popcount(blocked) <= ICMP_TYPES / 2)
        return members;

    struct value *complement = icmp_types(decoder, ~blocked, VALUE_INVERTED);
    complement->meaning = members;
    return complement;
}
