/* The attributes of a Landlock ruleset. */
#include "decode/decoder.h"

EXTERN_TYPE(landlock_ruleset_attr)
{
    const struct type *fields = TYPE(landlock_ruleset_fields);
    struct value *attributes = decode_type(decoder, fields, place, parameters[0]);

    if (attributes->kind == VALUE_STRUCT && parameters[0] > fields->size)
        attributes->traits |= VALUE_TRUNCATED;
    return attributes;
}
