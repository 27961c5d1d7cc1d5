/* Sets of NUMA nodes, and where pages are. */
#include "decode/types/common.h"

#include <limits.h>

/* The kernel looks at one bit fewer than maxnode. */
EXTERN_TYPE(node_mask)
{
    size_t word = decoder->abi->word_size, bits = word * CHAR_BIT;
    uint64_t maxnode = parameters[0];
    uint64_t count = (maxnode + bits - 2) / bits;

    if (maxnode != 0 && count == 0)
        return value_unread(decoder->arena, place.address);

    struct array_walk walk = array_walk(decoder, place, count, word);
    while (array_next(&walk))
        value_add(walk.value, NULL, decode_type(decoder, TYPE(xlong), walk.element))->width =
            (uint8_t)(2 * word);
    return walk.value;
}

EXTERN_TYPE(page_status)
{
    return decode_negated_errno(decoder, decode_type(decoder, TYPE(int), place));
}
