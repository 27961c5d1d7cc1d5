/* The list of security contexts, each of which gives its own length. */
#include "decode/decoder.h"

enum { HEADER_SIZE = 32 };

static struct value *decode_contexts(struct decoder *decoder, struct place place, uint64_t left)
{
    struct value *list = value_new(decoder->arena, VALUE_ARRAY);

    for (size_t count = 0; left > 0 || count == 0; count++) {
        bool readable = left >= HEADER_SIZE && !place_load(decoder, &place, HEADER_SIZE);

        if (!readable && count == 0)
            return value_unread(decoder->arena, place.address);
        if (!readable || decoder_budget(decoder) == 0 ||
            (!decoder->options->verbose && count >= decoder->options->string_limit)) {
            list->traits |= VALUE_TRUNCATED;
            list->number = readable ? 0 : place.address;
            break;
        }
        value_add(list, NULL, decode_type(decoder, TYPE(lsm_ctx), place, left));

        uint64_t length = place_field(place, TYPE(lsm_ctx), "len");
        if (length < HEADER_SIZE || length > left)
            break;
        place = place_offset(place, length);
        left -= length;
    }
    return list;
}

static struct value *decode_reply(struct decoder *decoder, remote_addr address,
                                  remote_addr size_address)
{
    struct place size = place_at(size_address, PHASE_EXIT);

    if (place_is_pending(decoder, size))
        return decode_pending(decoder);
    if (decoder->failed || place_load(decoder, &size, sizeof(uint32_t)))
        return value_unread(decoder->arena, address);
    return decode_contexts(decoder, place_at(address, PHASE_EXIT),
                           place_unsigned(size, 0, sizeof(uint32_t)));
}

EXTERN_TYPE(lsm_contexts)
{
    struct place size = place_at(parameters[0], PHASE_ENTRY);

    if (place_load(decoder, &size, sizeof(uint32_t)))
        return value_unread(decoder->arena, place.address);

    struct value *reply = decode_reply(decoder, place.address, size.address);
    struct value *choice = parameters[1] ? decode_type(decoder, TYPE(lsm_choice), place) : NULL;

    if (!choice || choice->kind == VALUE_UNREAD)
        return reply;
    return value_changed(decoder->arena, choice, reply);
}
