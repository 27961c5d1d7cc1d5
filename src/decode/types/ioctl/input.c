/* The bitmaps in which an input device tells what it can do, and what state it is in. */
#include "decode/decoder.h"

enum { CODES_IN_BRIEF = 4 };

static struct value *decode_words(struct decoder *decoder, struct place place, uint64_t count)
{
    struct array_walk walk = array_walk(decoder, place, count, decoder->abi->word_size);

    while (array_next(&walk))
        value_add(walk.value, NULL, decode_type(decoder, TYPE(xlong), walk.element));
    return walk.value;
}

static struct value *decode_codes(struct decoder *decoder, struct place place, uint64_t bits,
                                  uint64_t kind)
{
    struct value *codes = value_new(decoder->arena, VALUE_ARRAY);
    size_t shown = 0;

    codes->traits = VALUE_SPACED;
    for (uint64_t code = 0; code < bits; code++) {
        if (!(place.bytes[code / 8] >> code % 8 & 1))
            continue;
        if (shown++ == CODES_IN_BRIEF && !decoder->options->all_fields) {
            codes->traits |= VALUE_TRUNCATED;
            break;
        }
        value_add(codes, NULL,
                  decode_number_in_scope(decoder, TYPE(input_code), code,
                                         &(struct scope){.parameters = &kind}));
    }
    return codes;
}

EXTERN_TYPE(input_bitmap)
{
    size_t word = decoder->abi->word_size;
    uint64_t bits = MIN(parameters[1], 8 * MIN(parameters[2], MIN_PAGE_SIZE));
    uint64_t words = (bits + 8 * word - 1) / (8 * word);
    struct value *instead = place_load(decoder, &place, word * words);

    if (instead)
        return instead;
    if (decoder->options->constants == CONSTANTS_RAW)
        return decode_words(decoder, place, words);

    struct value *codes = decode_codes(decoder, place, bits, parameters[0]);
    if (decoder->options->constants == CONSTANTS_BOTH)
        codes->comment = decode_words(decoder, place, words);
    return codes;
}
