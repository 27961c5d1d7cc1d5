/* The value of an extended attribute. */
#include "decode/decoder.h"

/* Many values are C strings, so text takes a final NUL for the end. Typed outputs keep it. */
EXTERN_TYPE(xattr_bytes)
{
    struct value *bytes = decode_bytes(decoder, place, parameters[0], 0);

    if (bytes->kind != VALUE_BYTES || bytes->length == 0 || bytes->text[bytes->length - 1] != '\0')
        return bytes;

    struct value *string = value_notation(decoder->arena, "%");
    value_add(string, "text", value_bytes(decoder->arena, bytes->text, bytes->length - 1));
    string->meaning = bytes;
    return string;
}
