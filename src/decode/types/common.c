/* Types that several subsystems share. */
#include "decode/types/common.h"

enum { MAX_SIGNALS = 64 };

EXTERN_TYPE(date)
{
    uint64_t seconds = parameters[0], fraction = parameters[1], limit = 1;
    struct value *date = value_new(decoder->arena, VALUE_DATE);
    time_t time = (time_t)seconds;
    struct tm ignored;

    (void)place;
    date->number = seconds;
    date->fraction = fraction;
    date->fraction_digits = (uint8_t)parameters[2];
    for (size_t i = 0; i < date->fraction_digits; i++)
        limit *= 10;
    if ((seconds == 0 && fraction == 0) || fraction >= limit || !gmtime_r(&time, &ignored))
        return NULL;
    return date;
}

struct value *decode_unknown(struct decoder *decoder)
{
    struct value *unknown = value_notation(decoder->arena, "???");

    unknown->meaning = value_unread(decoder->arena, 0);
    return unknown;
}

struct value *decode_negated_errno(struct decoder *decoder, struct value *number)
{
    const char *name = errno_name(-number->number);

    if (!name)
        return number;

    struct value *negated = value_notation(decoder->arena, "-%");
    value_add_name(decoder->arena, negated, name);
    negated->raw = negated->meaning = number;
    return negated;
}

struct value *decode_io_priority(struct decoder *decoder, struct value *number, struct value *parts)
{
    if (decoder->options->constants == CONSTANTS_RAW)
        return number;
    if (decoder->options->constants == CONSTANTS_NAMED)
        return parts;

    /* Not a real comment, within which the class would lose its number. */
    struct value *both = value_notation(decoder->arena, "% /* % */");
    value_add(both, "number", number);
    value_add(both, "parts", parts);
    return both;
}

struct value *decode_iovecs(struct decoder *decoder, struct place place, uint64_t count,
                            uint64_t total, buffer_decoder *decode_buffer, int context)
{
    size_t word = decoder->abi->word_size;
    uint64_t left = total;
    struct array_walk walk = array_walk(decoder, place, count, 2 * word);

    while (array_next(&walk)) {
        struct value *iovec = value_add(walk.value, NULL, value_new(decoder->arena, VALUE_STRUCT));
        remote_addr base = place_unsigned(walk.element, 0, word);
        uint64_t length = place_unsigned(walk.element, word, word), filled = MIN(length, left);

        if (left != UINT64_MAX)
            left -= filled;
        value_add(iovec, "iov_base",
                  base ? decode_buffer(decoder, place_at(base, place.phase), filled, context)
                       : value_unread(decoder->arena, 0));
        value_add(iovec, "iov_len", value_integer(decoder->arena, length, 0));
    }
    return walk.value;
}

static struct value *decode_plain_buffer(struct decoder *decoder, struct place place,
                                         uint64_t length, int context UNUSED)
{
    return decode_bytes(decoder, place, length, 0);
}

EXTERN_TYPE(iovecs)
{
    return decode_iovecs(decoder, place, parameters[0], parameters[1], decode_plain_buffer, 0);
}

EXTERN_TYPE(ifindex)
{
    uint32_t index = (uint32_t)place_unsigned(place, 0, sizeof index);
    struct value *name = decode_fact(decoder, place.phase, FACT_INTERFACE_NAME, index);

    if (!name)
        return value_integer(decoder->arena, index, 0);

    struct value *call = value_notation(decoder->arena, "if_nametoindex(%)");
    value_add(call, "name", name);
    call->raw = call->meaning = value_integer(decoder->arena, index, 0);
    return call;
}

static struct value *signal_list(struct decoder *decoder, uint64_t signals, unsigned traits)
{
    struct value *list = value_new(decoder->arena, VALUE_ARRAY);

    list->traits = VALUE_SPACED | traits;
    for (unsigned signal = 1; signal <= MAX_SIGNALS; signal++)
        if (signals >> (signal - 1) & 1)
            value_add(list, NULL,
                      value_symbol(decoder->arena, signal, signal_name(signal) + strlen("SIG"), 0));
    return list;
}

/* Text shows a set that is mostly full by the signals that it lacks. */
EXTERN_TYPE(sigset)
{
    size_t size = parameters[0];

    if (size == 0 || size > sizeof(uint64_t))
        return value_unread(decoder->arena, place.address);

    struct value *instead = place_load(decoder, &place, size);
    if (instead)
        return instead;

    uint64_t signals = place_unsigned(place, 0, size);
    struct value *members = signal_list(decoder, signals, 0);
    size = align_up(size, sizeof(uint32_t));
    if ((size_t)__builtin_popcountll(signals) < 8 * size * 2 / 3)
        return members;

    struct value *complement = signal_list(decoder, extend(~signals, size, false), VALUE_INVERTED);
    complement->meaning = members;
    return complement;
}

EXTERN_TYPE(resumed_call)
{
    struct value *arguments = value_new(decoder->arena, VALUE_STRUCT);
    struct value *text = value_notation(decoder->arena, "<... resuming interrupted % ...>");

    (void)place;
    value_add_name(decoder->arena, text, decoder->call->resumes ?: "system call");
    value_add(arguments, "resumes", text)->traits |= VALUE_NAMELESS;
    return arguments;
}
