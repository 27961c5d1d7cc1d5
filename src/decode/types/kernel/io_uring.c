/* The arguments of io_uring_register that a description cannot express. */
#include "decode/types/exchange.h"

EXTERN_TYPE(io_uring_probe_buffer)
{
    const struct type *probe = TYPE(io_uring_probe);
    uint64_t room = parameters[0];
    size_t size = struct_member(probe, "ops")->offset + room * TYPE(io_uring_probe_op)->size;
    struct value *instead = place_load(decoder, &place, size);

    if (instead)
        return instead;

    struct value *before =
        place_is_zeroed(place) ? NULL : decode_type(decoder, probe, place, room, false);
    if (decoder->failed)
        return before ?: value_unread(decoder->arena, place.address);

    struct value *after =
        decode_type(decoder, probe, place_at(place.address, PHASE_EXIT), room, true);
    if (after->kind == VALUE_STRUCT && value_child(after, "ops_len")->number > room)
        value_child(after, "ops")->traits |= VALUE_TRUNCATED;
    return before ? value_changed(decoder->arena, before, after) : after;
}

static struct value *decode_limits(struct decoder *decoder, struct place place, uint64_t count)
{
    struct array_walk walk = array_walk(decoder, place, count, sizeof(uint32_t));

    while (array_next(&walk))
        value_add(walk.value, NULL, decode_type(decoder, TYPE(uint), walk.element))->index =
            decode_number(decoder, TYPE(io_uring_worker_kind), walk.index);
    return walk.value;
}

EXTERN_TYPE(io_uring_worker_limits)
{
    uint64_t count = parameters[0];
    struct value *before = decode_limits(decoder, place, count);
    bool faulted = (before->traits & VALUE_TRUNCATED) && before->number != 0;

    if (before->kind != VALUE_ARRAY || count == 0 || faulted)
        return before;
    if (!decoder->failed)
        return value_changed(decoder->arena, before,
                             decode_limits(decoder, place_at(place.address, PHASE_EXIT), count));

    struct value *refused = value_notation(decoder->arena, "% => %");
    refused->meaning = value_add(refused, "limits", before);
    value_add(refused, "address", value_address(decoder->arena, place.address));
    return refused;
}

EXTERN_TYPE(io_uring_queries)
{
    enum { MAX_QUERIES = 1000 }; /* the kernel's own guard against a cycle */
    const struct decode_options *options = decoder->options;
    size_t limit = options->verbose ? MAX_QUERIES : MIN(options->string_limit, MAX_QUERIES);
    const struct type *type = TYPE(io_uring_query);
    struct value *list = value_new(decoder->arena, VALUE_STRUCT), *last = list;

    for (size_t count = 0;; count++) {
        struct value *end = place_load(decoder, &place, type->size);

        if (place.address != 0 && count >= limit) {
            end = value_unread(decoder->arena, place.address);
            end->comment = value_notation(decoder->arena, "...");
        }
        last = value_add(last, "next_entry", end ?: decode_type(decoder, type, place));
        if (end)
            return list->first;
        place = place_at(place_field(place, type, "next_entry"), place.phase);
    }
}
