/* Resource limits. */
#include "decode/decoder.h"

enum { KIBI = 1024 };

static struct value *decode_limit(struct decoder *decoder, struct place place, size_t size)
{
    uint64_t limit = place_unsigned(place, 0, size);

    if (limit == extend(UINT64_MAX, size, false))
        return value_symbol(decoder->arena, limit,
                            size == sizeof limit ? "RLIM64_INFINITY" : "RLIM_INFINITY",
                            VALUE_NUMERIC);

    struct value *number = value_integer(decoder->arena, limit, 0);
    if (limit <= KIBI || limit % KIBI != 0)
        return number;

    struct value *product = value_notation(decoder->arena, "%*1024");
    value_add(product, NULL, value_integer(decoder->arena, limit / KIBI, 0));
    product->raw = product->meaning = number;
    return product;
}

EXTERN_TYPE(limit_in_word)
{
    return decode_limit(decoder, place, decoder->abi->word_size);
}

EXTERN_TYPE(limit_in_64_bits)
{
    return decode_limit(decoder, place, sizeof(uint64_t));
}
