/* The values of netlink attributes that the language cannot describe. */
#include "decode/types/network/netlink.h"

#include <inttypes.h>

/* Text takes a string to be cut unless the last byte that it shows is a NUL. */
EXTERN_TYPE(string_value)
{
    struct value *string = decode_bytes(decoder, place, parameters[0], 0);

    if (string->kind != VALUE_BYTES)
        return string;

    struct value *shown = value_bytes(decoder->arena, string->text, string->length);
    struct value *both = value_notation(decoder->arena, "%");
    shown->traits = VALUE_TRUNCATED | VALUE_OPTIONAL_NUL;
    value_add(both, "text", shown);
    string->traits |= string->traits & VALUE_TRUNCATED ? 0 : VALUE_OPTIONAL_NUL;
    both->meaning = string;
    return both;
}

/* A string that ends at its first NUL. With none, it counts as cut. */
EXTERN_TYPE(name_value)
{
    struct value *name = decode_bytes(decoder, place, parameters[0], TYPE_TERMINATED);

    if (name->kind == VALUE_BYTES && name->length == parameters[0])
        name->traits |= VALUE_TRUNCATED;
    return name;
}

/* Some numbers may come in any number of bytes, up to eight. */
static struct value *decode_any_width(struct decoder *decoder, const struct type *type,
                                      struct place place, size_t length)
{
    if (length > sizeof(uint64_t))
        return decode_hex(decoder, place, length);
    return place_load(decoder, &place, length)
               ?: decode_number(decoder, type, place_unsigned(place, 0, length));
}

EXTERN_TYPE(protocol_value)
{
    return decode_any_width(decoder, TYPE(wide_protocol), place, parameters[0]);
}

EXTERN_TYPE(duration_value)
{
    enum { MAX_TEXT = 32 };
    struct value *count = decode_any_width(decoder, TYPE(counter), place, parameters[0]);
    int digits = (int)parameters[1];
    uint64_t unit = 1;

    if (count->kind != VALUE_INTEGER || count->number == 0 ||
        decoder->options->constants == CONSTANTS_RAW)
        return count;
    for (int i = 0; i < digits; i++)
        unit *= 10;

    char *text = arena_alloc(decoder->arena, MAX_TEXT);
    snprintf(text, MAX_TEXT, "%" PRIu64 ".%0*" PRIu64 " s", count->number / unit, digits,
             count->number % unit);
    count->comment = value_notation(decoder->arena, text);
    return count;
}

EXTERN_TYPE(nonzero_extra)
{
    uint64_t known = parameters[0], size = parameters[1] - known;
    struct value *unread = place_load(decoder, &place, size);
    struct value *extra = value_notation(decoder->arena, unread ? ", ???" : ", /* bytes %..% */ %");

    if (unread) {
        extra->meaning = unread;
        return extra;
    }
    for (size_t i = 0; i < size; i++) {
        if (place.bytes[i] == 0)
            continue;
        value_add(extra, "first", value_integer(decoder->arena, known, 0));
        value_add(extra, "last", value_integer(decoder->arena, known + size - 1, 0));
        value_add(extra, "bytes", decode_hex(decoder, place, size));
        return extra;
    }
    return NULL;
}

EXTERN_TYPE(group_mask)
{
    struct value *mask = decode_type(decoder, TYPE(xlong), place);

    mask->width = (uint8_t)(2 * decoder->abi->word_size);
    return mask;
}

static struct value *decode_indexed(struct decoder *decoder, struct place place, uint64_t length,
                                    const struct type *index, const struct type *element)
{
    if (length < element->size)
        return decode_hex(decoder, place, length);

    struct array_walk walk = array_walk(decoder, place, length / element->size, element->size);
    while (array_next(&walk))
        value_add(walk.value, NULL, decode_type(decoder, element, walk.element))->index =
            decode_number(decoder, index, walk.index);
    return walk.value;
}

/* Defines `extern INDEXs(length)`: an array whose indexes `enum INDEX` names. */
#define NAMED_ARRAY(index, element)                                                       \
    EXTERN_TYPE(index##s)                                                                 \
    {                                                                                     \
        return decode_indexed(decoder, place, parameters[0], TYPE(index), TYPE(element)); \
    }

NAMED_ARRAY(inet_setting, int)
NAMED_ARRAY(inet6_setting, int)
NAMED_ARRAY(inet6_counter, counter)
NAMED_ARRAY(icmp6_counter, counter)
NAMED_ARRAY(multicast_direction, counter)
NAMED_ARRAY(memory_counter, uint)
