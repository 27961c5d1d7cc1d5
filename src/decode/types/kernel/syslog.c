/* The numbers that syslog takes, which no header names. */
#include "decode/decoder.h"

static struct value *decode_explained(struct decoder *decoder, const struct type *type,
                                      struct place place)
{
    struct value *symbol = decode_type(decoder, type, place);
    struct value *value = value_notation(decoder->arena, "% /* % */");

    value_add(value, NULL, value_integer(decoder->arena, symbol->number, VALUE_SIGNED));
    value_add_name(decoder->arena, value, enum_name(type, symbol->number) ?: type->label);
    value->meaning = symbol;
    return value;
}

EXTERN_TYPE(syslog_action)
{
    return decode_explained(decoder, TYPE(syslog_actions), place);
}

EXTERN_TYPE(syslog_level)
{
    return decode_explained(decoder, TYPE(syslog_levels), place);
}
