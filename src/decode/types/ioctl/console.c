/* The characters and key bindings of consoles. */
#include "decode/decoder.h"

enum { DIRECT_BASE = 0xf000, DIRECT_MASK = 0x1ff, MAX_DIACRITICS = 256 };

EXTERN_TYPE(console_character)
{
    uint16_t code = (uint16_t)place_unsigned(place, 0, sizeof code);

    if ((code & ~DIRECT_MASK) != DIRECT_BASE)
        return value_integer(decoder->arena, code, VALUE_HEX);

    struct value *glyph = decode_type(decoder, TYPE(console_glyph), place);
    glyph->meaning = glyph->raw;
    return glyph;
}

EXTERN_TYPE(console_entry_count)
{
    struct place later = place_at(place.address, PHASE_EXIT);
    struct value *room = value_integer(decoder->arena, place_unsigned(place, 0, 2), 0);
    struct value *count = place_load(decoder, &later, sizeof(uint16_t))
                              ?: value_integer(decoder->arena, place_unsigned(later, 0, 2), 0);

    if (count->kind == VALUE_UNREAD || value_equal(room, count))
        return room;
    return value_changed(decoder->arena, room, count);
}

EXTERN_TYPE(keyboard_action)
{
    struct value *unread = place_load(decoder, &place, sizeof(uint16_t));

    if (unread) {
        struct value *unknown = value_notation(decoder->arena, "???");
        unknown->meaning = unread;
        return unknown;
    }

    uint64_t code = place_unsigned(place, 0, sizeof(uint16_t));
    const char *name = enum_name(TYPE(keyboard_action_name), code);
    struct value *action = value_integer(decoder->arena, code, VALUE_HEX);
    if (decoder->options->constants != CONSTANTS_RAW)
        action->comment = name ? value_name(decoder->arena, name)
                               : decode_type(decoder, TYPE(keyboard_action_parts), place);
    return action;
}

EXTERN_TYPE(keyboard_diacritics)
{
    const struct type *type = parameters[1] ? TYPE(kbdiacruc) : TYPE(kbdiacr);
    struct array_walk walk =
        array_walk(decoder, place, MIN(parameters[0], MAX_DIACRITICS), type->size);

    while (array_next(&walk))
        value_add(walk.value, NULL, decode_type(decoder, type, walk.element));
    if (walk.value->kind == VALUE_ARRAY && parameters[0] > MAX_DIACRITICS)
        walk.value->traits |= VALUE_TRUNCATED;
    return walk.value;
}
