/* Notes on fcntl's results. A bare name, unlike an enum or flags, looks the same under -X. */
#include "decode/decoder.h"

static struct value *name_of(struct decoder *decoder, const struct type *type, struct place place)
{
    return decode_type(decoder, type, place)->first;
}

EXTERN_TYPE(lease_note)
{
    return name_of(decoder, TYPE(lease_kind), place);
}

EXTERN_TYPE(signal_note)
{
    return name_of(decoder, TYPE(signal), place);
}

EXTERN_TYPE(status_flags_note)
{
    struct value *flags = decode_type(decoder, TYPE(open_flags), place);
    struct value *note = value_notation(decoder->arena, "flags %");
    struct value *names = value_add(note, "flags", value_new(decoder->arena, VALUE_JOINED));

    value_adopt(names, flags);
    if (flags->rest != 0)
        value_add(names, NULL, value_integer(decoder->arena, flags->rest, VALUE_HEX));
    return note;
}
