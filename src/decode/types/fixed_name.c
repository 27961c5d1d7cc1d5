/* A name that the kernel keeps in a buffer of a fixed size. */
#include "decode/decoder.h"

/* One that fills its buffer has no end in sight, and so counts as cut short. */
EXTERN_TYPE(fixed_name)
{
    struct value *name = decode_bytes(decoder, place, parameters[0], TYPE_TERMINATED);

    if (name->kind == VALUE_BYTES && name->length > 0 && name->length == parameters[0])
        name->traits |= VALUE_TRUNCATED;
    return name;
}
