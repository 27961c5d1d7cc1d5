#include "decode/types/ioctl/common.h"

#include <stdio.h>

enum { UUID_SIZE = 16 };

static struct value *with_meaning(struct decoder *decoder, const char *template, const char *text,
                                  struct value *meaning)
{
    struct value *value = value_notation(decoder->arena, template);

    value_add_name(decoder->arena, value, arena_copy(decoder->arena, text, strlen(text)));
    value->meaning = meaning;
    return value;
}

struct value *decode_character(struct decoder *decoder, uint8_t byte, bool letter_escapes)
{
    char text[sizeof "\\xff"];

    if (byte == '\'' || byte == '\\')
        snprintf(text, sizeof text, "\\%c", byte);
    else if (byte >= ' ' && byte <= '~')
        snprintf(text, sizeof text, "%c", byte);
    else if (letter_escapes && byte >= '\t' && byte <= '\r')
        snprintf(text, sizeof text, "\\%c", "tnvfr"[byte - '\t']);
    else
        snprintf(text, sizeof text, "\\x%02x", byte);
    return with_meaning(decoder, "'%'", text,
                        value_bytes(decoder->arena, arena_copy(decoder->arena, &byte, 1), 1));
}

EXTERN_TYPE(character)
{
    return decode_character(decoder, (uint8_t)place_unsigned(place, 0, 1), true);
}

EXTERN_TYPE(uuid)
{
    char text[sizeof "00112233-4455-6677-8899-aabbccddeeff"];
    size_t length = 0;

    for (size_t i = 0; i < UUID_SIZE; i++) {
        bool starts_group = i >= 4 && i <= 10 && i % 2 == 0;
        length += (size_t)snprintf(text + length, sizeof text - length, "%s%02x",
                                   starts_group ? "-" : "", place.bytes[i]);
    }
    return with_meaning(decoder, "%", text, NULL);
}

EXTERN_TYPE(ellipsis)
{
    struct value *dots = value_notation(decoder->arena, "...");

    (void)place;
    dots->traits = VALUE_NAMELESS | VALUE_TEXT_ONLY;
    return dots;
}
