/* Walks arrays whose address and length a program chose. */
#include "decode/decoder.h"

enum { BYTES_AT_ONCE = 4096 };

struct array_walk array_walk(struct decoder *decoder, struct place place, uint64_t count,
                             size_t element_size)
{
    size_t limit = decoder->options->array_limit ?: decoder->options->string_limit;

    /* strace compares only the lower half of the count with the limit. */
    bool whole = decoder->options->verbose || (uint32_t)count <= limit;
    struct array_walk walk = {
        .limit = whole ? UINT64_MAX : limit,
        .decoder = decoder,
        .rest = place,
        .element_size = element_size,
    };

    if (place_is_pending(decoder, place)) {
        walk.value = decode_pending(decoder);
    } else if (count > (UINT64_MAX - place.address) / element_size) {
        walk.value = value_unread(decoder->arena, place.address);
    } else {
        walk.value = value_new(decoder->arena, VALUE_ARRAY);
        walk.count = count;
    }
    return walk;
}

static void load_more(struct array_walk *walk)
{
    uint64_t left = walk->count - walk->visited;
    uint64_t count = MIN(left, MAX(BYTES_AT_ONCE / walk->element_size, 1));

    place_load_some(walk->decoder, &walk->rest, count * walk->element_size);
}

bool array_next(struct array_walk *walk)
{
    if (walk->visited == walk->count)
        return false;
    if (walk->rest.size < walk->element_size)
        load_more(walk);

    bool readable = walk->rest.size >= walk->element_size;
    if (!readable && walk->visited == 0) {
        walk->value = value_unread(walk->decoder->arena, walk->rest.address);
        return false;
    }
    if (!readable || walk->visited >= walk->limit || decoder_budget(walk->decoder) == 0) {
        walk->value->traits |= VALUE_TRUNCATED;
        walk->value->number = readable ? 0 : walk->rest.address;
        return false;
    }
    walk->element = walk->rest;
    walk->element.size = walk->element_size;
    walk->index = walk->visited++;
    walk->rest = place_offset(walk->rest, walk->element_size);
    return true;
}
