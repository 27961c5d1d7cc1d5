/* struct perf_event_attr, which gives its own size. */
#include "decode/decoder.h"

#include <errno.h>

enum { FIRST_SIZE = 64 }; /* for which a size of zero stands too */

/* The kernel answers a size that it cannot take by writing its own there. */
static void add_kernel_size(struct decoder *decoder, struct value *size, remote_addr address)
{
    const struct member *field = struct_member(TYPE(perf_event_attr), "size");
    struct place at_exit = place_at(address + field->offset, PHASE_EXIT);

    if (decoder->phase == PHASE_EXIT && decoder->call->error != E2BIG)
        return;

    struct value *before = arena_copy(decoder->arena, size, sizeof *size);
    before->next = NULL;

    struct value *both =
        value_changed(decoder->arena, before, decode_type(decoder, TYPE(perf_attr_size), at_exit));
    both->name = size->name;
    both->next = size->next;
    *size = *both;
}

EXTERN_TYPE(perf_attributes)
{
    const struct type *type = TYPE(perf_event_attr);
    size_t brief_size = struct_member(type, "wakeup_events")->offset;
    struct value *attributes = place_load(decoder, &place, brief_size);

    if (attributes)
        return attributes;

    uint64_t size = place_field(place, type, "size") ?: FIRST_SIZE;
    if (size < FIRST_SIZE)
        return value_unread(decoder->arena, place.address);

    bool brief = !decoder->options->all_fields;
    attributes = decode_type(decoder, type, place, brief ? brief_size : size);
    if (attributes->kind != VALUE_STRUCT)
        return attributes;
    if (brief || size > type->size)
        attributes->traits |= VALUE_TRUNCATED;
    add_kernel_size(decoder, value_child(attributes, "size"), place.address);
    return attributes;
}
