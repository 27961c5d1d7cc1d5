/* What keyctl says that it can do. */
#include "decode/decoder.h"

/* Each byte is a different set of flags. */
EXTERN_TYPE(key_capabilities)
{
    struct array_walk walk = array_walk(decoder, place, parameters[0], 1);

    while (array_next(&walk))
        value_add(walk.value, NULL,
                  decode_type(decoder, TYPE(key_capability_byte), walk.element, walk.index));
    return walk.value;
}
