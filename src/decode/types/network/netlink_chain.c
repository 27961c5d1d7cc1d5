/* Walks the lists that netlink is made of. */
#include "decode/types/network/netlink.h"

#include <linux/netlink.h>

struct value *decode_hex(struct decoder *decoder, struct place place, size_t length)
{
    return decode_bytes(decoder, place, length, TYPE_HEX);
}

void add_varying(struct value *parent, const char *name, struct value *child)
{
    if (value_add(parent, name, child))
        child->traits |= VALUE_VARIES;
}

struct value *as_sequence(struct decoder *decoder, struct value *parts)
{
    bool cut = parts->traits & VALUE_TRUNCATED;
    struct value *sequence;

    if (!parts->first)
        sequence = value_notation(decoder->arena, "...");
    else if (parts->first == parts->last && !cut)
        sequence = value_notation(decoder->arena, "%");
    else
        sequence = value_new(decoder->arena, VALUE_ARRAY);
    sequence->first = parts->first;
    sequence->last = parts->last;
    sequence->traits = parts->traits;
    sequence->number = parts->number;
    sequence->meaning = parts;
    return sequence;
}

static struct value *decode_remnant(struct decoder *decoder, struct place place, size_t length)
{
    struct value *remnant = value_new(decoder->arena, VALUE_STRUCT);

    value_add(remnant, "bytes", decode_hex(decoder, place, length));
    return as_sequence(decoder, remnant);
}

struct value *decode_chain(struct decoder *decoder, struct chain *chain, struct place place,
                           size_t length)
{
    struct value *list = value_new(decoder->arena, VALUE_ARRAY);
    bool is_whole = chain->is_whole || decoder->options->verbose;
    uint64_t limit = is_whole ? UINT64_MAX : decoder->options->string_limit;

    for (uint64_t count = 0; length > 0; count++) {
        if (length < chain->header_size) {
            value_add(list, NULL, decode_remnant(decoder, place, length));
            break;
        }

        struct value *unread = place_load(decoder, &place, chain->header_size);
        if (unread && count == 0)
            return unread;
        if (unread || count == limit || decoder_budget(decoder) == 0) {
            list->traits |= VALUE_TRUNCATED;
            list->number = unread ? place.address : 0;
            break;
        }

        size_t claimed = place_unsigned(place, 0, chain->length_size);
        size_t size = MIN(MAX(claimed, chain->header_size), length);
        value_add(list, NULL, chain->decode(decoder, chain, place, size));
        if (claimed < chain->header_size)
            break;

        size_t step = MIN(align_up(claimed, NLMSG_ALIGNTO), length);
        place = place_offset(place, step);
        length -= step;
    }
    return as_sequence(decoder, list);
}

/* These expressions name only parameters and constants, so they always have a value. */
static uint64_t value_of(struct decoder *decoder, const struct expr *expr,
                         const struct instance *instance)
{
    exact_int number = 0;

    evaluate(decoder, expr, &(struct scope){.parameters = instance->parameters}, &number);
    return (uint64_t)number;
}

struct instance resolve_instance(struct decoder *decoder, struct instance instance)
{
    const struct type *type = instance.type;

    if (!type || type->kind == TYPE_NONE)
        return (struct instance){0};
    if (type->kind == TYPE_SWITCH) {
        const struct branch *branch =
            branch_find(type->branches, type->count, value_of(decoder, type->expr, &instance));
        instance.type = branch ? branch->type : type->inner;
        return resolve_instance(decoder, instance);
    }
    if (type->kind != TYPE_APPLY)
        return instance;

    struct instance inner = {.type = type->inner};
    for (size_t i = 0; i < type->count; i++)
        inner.parameters[i] = value_of(decoder, type->arguments[i], &instance);
    return resolve_instance(decoder, inner);
}
