/* The parts of struct termios that have a form of their own. */
#include "decode/decoder.h"

/* Flags that text leaves blank when none is set. */
static struct value *decode_plain_modes(struct decoder *decoder, const struct type *type,
                                        struct place place)
{
    struct value *flags = decode_type(decoder, type, place);

    if (flags->number != 0)
        return flags;

    struct value *blank = value_notation(decoder->arena, "");
    blank->meaning = flags;
    return blank;
}

/* Fields and then flags. Text keeps the bar before the flags even when there are none. */
static struct value *decode_modes_with_fields(struct decoder *decoder, const struct type *type,
                                              struct place place)
{
    struct value *modes = decode_type(decoder, type, place);

    if (value_child(modes, "flags"))
        return modes;

    struct value *barred = value_notation(decoder->arena, "%|");
    value_add(barred, "modes", modes);
    return barred;
}

EXTERN_TYPE(tty_input_modes)
{
    return decode_plain_modes(decoder, TYPE(tty_input_flags), place);
}

EXTERN_TYPE(tty_output_modes)
{
    return decode_modes_with_fields(decoder, TYPE(tty_output_fields), place);
}

EXTERN_TYPE(tty_control_modes)
{
    return decode_modes_with_fields(decoder, TYPE(tty_control_fields), place);
}

EXTERN_TYPE(tty_local_modes)
{
    return decode_plain_modes(decoder, TYPE(tty_local_flags), place);
}

EXTERN_TYPE(tty_characters)
{
    struct value *list = value_new(decoder->arena, VALUE_ARRAY);

    for (size_t i = 0; i < parameters[0]; i++) {
        struct value *character =
            value_integer(decoder->arena, place_unsigned(place, i, 1), VALUE_HEX);
        const char *name = enum_name(TYPE(tty_character_index), i);

        character->index =
            name ? value_notation(decoder->arena, name) : value_integer(decoder->arena, i, 0);
        value_add(list, NULL, character);
    }
    return list;
}
