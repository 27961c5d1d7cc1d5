/* The types of exec, clone and wait. */
#include "decode/decoder.h"
#include "decode/types/replies.h"

#include <linux/sched.h>

/* Walks an array of pointers that ends at a NULL, wherever that is. */
static struct array_walk pointer_walk(struct decoder *decoder, struct place place)
{
    size_t word = decoder->abi->word_size;
    uint64_t most = (extend(UINT64_MAX, word, false) - place.address) / word;
    struct array_walk walk = array_walk(decoder, place, most, word);

    walk.limit = UINT64_MAX;
    return walk;
}

static remote_addr next_pointer(struct array_walk *walk)
{
    return array_next(walk) ? place_unsigned(walk->element, 0, walk->element_size) : 0;
}

static struct value *decode_strings(struct decoder *decoder, struct place place)
{
    struct array_walk walk = pointer_walk(decoder, place);

    for (remote_addr string; (string = next_pointer(&walk));) {
        if (!decoder->options->verbose && walk.index >= decoder->options->string_limit) {
            walk.value->traits |= VALUE_TRUNCATED;
            break;
        }
        value_add(
            walk.value, NULL,
            decode_bytes(decoder, place_at(string, place.phase), UINT64_MAX, TYPE_TERMINATED));
    }
    return walk.value;
}

EXTERN_TYPE(argument_list)
{
    return decode_strings(decoder, place);
}

EXTERN_TYPE(environment)
{
    if (decoder->options->verbose)
        return decode_strings(decoder, place);

    struct array_walk walk = pointer_walk(decoder, place);
    struct value *address = value_unread(decoder->arena, place.address);
    uint64_t count = 0;

    while (next_pointer(&walk))
        count++;
    if (walk.value->kind != VALUE_ARRAY)
        return address;

    if (walk.value->traits & VALUE_TRUNCATED)
        address->comment = value_notation(decoder->arena, count == 1 ? "% var, unterminated"
                                                                     : "% vars, unterminated");
    else
        address->comment = value_notation(decoder->arena, count == 1 ? "% var" : "% vars");
    value_add(address->comment, "count", value_integer(decoder->arena, count, 0));
    return address;
}

/* The struct is declared after clone, with the other calls that take it. */
EXTERN_TYPE(segment_descriptor)
{
    return decode_type(decoder, TYPE(user_desc), place);
}

/* Text shows the whole call while it blocks, unless the kernel may write something back. */
static bool expects_reply(struct decoder *decoder, struct place place, uint64_t size)
{
    const struct type *type = TYPE(clone_args);

    place_load_some(decoder, &place, sizeof(uint64_t));
    return size > type->size ||
           (place_field(place, type, "flags") & (CLONE_PIDFD | CLONE_PARENT_SETTID));
}

EXTERN_TYPE(clone_request)
{
    uint64_t size = parameters[0];
    struct value *request = decode_type(decoder, TYPE(clone_args), place, size);

    if (request->kind != VALUE_STRUCT || decoder->failed || !expects_reply(decoder, place, size))
        return request;

    struct value *reply =
        decode_type(decoder, TYPE(clone_results), place_at(place.address, PHASE_EXIT), size);
    if (reply->kind == VALUE_STRUCT && !reply->first)
        return request;
    return request_with_reply(decoder->arena, request, reply);
}
