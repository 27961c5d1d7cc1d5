/* The parts of AX.25 and Bluetooth addresses that the language cannot describe. */
#include "decode/decoder.h"

enum { CALL_LETTERS = 6, CALL_SIZE = 7, STATION_BITS = 0x1e, MAX_CALL_TEXT = 16 };

/* How well a call sign's text stands for its bytes. */
enum likeness { UNLIKE, SIMILAR, SAME };

/* Each character is shifted left by one. Spaces pad the end, and a station's number follows. */
static enum likeness spell_call_sign(const uint8_t *bytes, char text[MAX_CALL_TEXT])
{
    enum likeness likeness = bytes[CALL_LETTERS] & ~STATION_BITS ? SIMILAR : SAME;
    size_t length = CALL_LETTERS;
    unsigned station = (bytes[CALL_LETTERS] & STATION_BITS) >> 1;

    while (length > 0 && bytes[length - 1] >> 1 == ' ')
        length--;
    for (size_t i = 0; i < CALL_LETTERS; i++) {
        char c = text[i] = (char)(bytes[i] >> 1);
        bool is_usual = i >= length || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9');
        if (c < ' ' || c > '~' || c == '*' || c == '/')
            return UNLIKE;
        if (!is_usual || (bytes[i] & 1))
            likeness = SIMILAR;
    }
    if (length == 0 && station == 0)
        snprintf(text, MAX_CALL_TEXT, "*");
    else
        snprintf(text + length, MAX_CALL_TEXT - length, "-%u", station);
    return length == 0 && station != 0 ? SIMILAR : likeness;
}

EXTERN_TYPE(ax25_address)
{
    char *text = arena_zalloc(decoder->arena, MAX_CALL_TEXT);
    enum likeness likeness = spell_call_sign(place.bytes, text);
    struct value *fields = value_new(decoder->arena, VALUE_STRUCT);

    value_add(fields, "ax25_call", decode_bytes(decoder, place, CALL_SIZE, TYPE_HEX | TYPE_WHOLE));
    if (likeness == SIMILAR)
        fields->comment = value_name(decoder->arena, text);
    if (likeness != SAME)
        return fields;

    struct value *call_sign = value_notation(decoder->arena, "%");
    value_add_name(decoder->arena, call_sign, text);
    call_sign->raw = call_sign->meaning = fields;
    return call_sign;
}

EXTERN_TYPE(commented_ax25_protocol)
{
    struct value *protocol = decode_type(decoder, TYPE(ax25_protocol), place);
    struct value *both = value_notation(decoder->arena, "% /* % */");

    value_add(both, "number", value_integer(decoder->arena, protocol->number, VALUE_HEX));
    value_add_name(decoder->arena, both, protocol->first ? protocol->first->text : protocol->text);
    both->meaning = protocol;
    return both;
}

EXTERN_TYPE(digipeaters)
{
    uint64_t count = parameters[0], room = parameters[1];
    struct array_walk walk = array_walk(decoder, place, MIN(count, room), CALL_SIZE);

    while (array_next(&walk))
        value_add(walk.value, NULL, decode_type(decoder, TYPE(ax25_address), walk.element));
    if (count > room)
        walk.value->traits |= VALUE_TRUNCATED;
    return walk.value;
}

EXTERN_TYPE(l2cap_number)
{
    uint64_t is_channel = parameters[0], start = parameters[1];
    const struct scope scope = {.parameters = &is_channel};
    struct value *number = decode_in_scope(decoder, TYPE(l2cap_name), place, &scope);

    if (number->first || start == 0 || decoder->options->constants == CONSTANTS_RAW)
        return number;

    /* Not a real comment, within which the start would lose its number. */
    bool both = decoder->options->constants == CONSTANTS_BOTH;
    struct value *sum = value_notation(decoder->arena, both ? "% /* %+% */" : "%+%");
    if (both)
        value_add(sum, "number", value_integer(decoder->arena, number->number, VALUE_HEX));
    value_add(sum, "start", decode_number_in_scope(decoder, TYPE(l2cap_name), start, &scope));
    value_add(sum, "offset", value_integer(decoder->arena, number->number - start, 0));
    sum->meaning = number;
    return sum;
}
