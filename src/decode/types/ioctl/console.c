/* The characters in a console's screen map. */
#include "decode/decoder.h"

enum { DIRECT_BASE = 0xf000, DIRECT_MASK = 0x1ff };

EXTERN_TYPE(console_character)
{
    uint16_t code = (uint16_t)place_unsigned(place, 0, sizeof code);

    if ((code & ~DIRECT_MASK) != DIRECT_BASE)
        return value_integer(decoder->arena, code, VALUE_HEX);

    struct value *glyph = decode_type(decoder, TYPE(console_glyph), place);
    glyph->meaning = glyph->raw;
    return glyph;
}
