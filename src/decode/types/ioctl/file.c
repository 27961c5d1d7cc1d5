/* File ioctls whose argument shows one thing going in and another coming out. */
#include "decode/decoder.h"

enum { BRIEF_DESTINATIONS = 2 };

static struct value *decode_destinations(struct decoder *decoder, const struct type *type,
                                         struct place range, uint64_t count)
{
    struct place first = place_offset(range, TYPE(dedupe_source)->size);
    struct array_walk walk = array_walk(decoder, first, count, type->size);

    if (!decoder->options->verbose)
        walk.limit = MIN(walk.limit, BRIEF_DESTINATIONS);
    while (array_next(&walk))
        value_add(walk.value, NULL, decode_type(decoder, type, walk.element));
    return walk.value;
}

EXTERN_TYPE(file_dedupe_range)
{
    struct value *request = place_load(decoder, &place, TYPE(dedupe_source)->size);

    if (request)
        return request;
    request = decode_type(decoder, TYPE(dedupe_source), place);

    uint64_t count = place_field(place, TYPE(dedupe_source), "dest_count");
    struct value *destinations =
        decode_destinations(decoder, TYPE(dedupe_destination), place, count);
    value_add(request, "info", destinations);
    if (count == 0 || destinations->kind == VALUE_UNREAD || destinations->number != 0 ||
        decoder->failed)
        return request;
    if (decoder->phase == PHASE_ENTRY)
        return value_changed(decoder->arena, request, decode_pending(decoder));

    struct value *reply = value_new(decoder->arena, VALUE_STRUCT);
    value_add(reply, "info",
              decode_destinations(decoder, TYPE(dedupe_outcome),
                                  place_at(place.address, PHASE_EXIT), count));
    return value_changed(decoder->arena, request, reply);
}
