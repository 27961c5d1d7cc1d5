/* What the ioctls of network interfaces report. */
#include "decode/decoder.h"

enum { HARDWARE_FIELD_SIZE = 14 };

EXTERN_TYPE(interface_hardware_address)
{
    struct value *address = decode_type(decoder, TYPE(hardware_address), place, parameters[0]);

    if (address->kind == VALUE_NOTATION)
        address->raw = decode_bytes(decoder, place, HARDWARE_FIELD_SIZE, TYPE_HEX | TYPE_WHOLE);
    return address;
}

static struct value *decode_list_length(struct decoder *decoder, int64_t length)
{
    int64_t entry_size = TYPE(ifreq_listed)->size;
    struct value *value = value_integer(decoder->arena, (uint64_t)length, VALUE_SIGNED);

    if (length > 0 && length % entry_size == 0) {
        value->comment = value_notation(decoder->arena, "% * sizeof(struct ifreq)");
        value_add(value->comment, "count",
                  value_integer(decoder->arena, (uint64_t)(length / entry_size), 0));
    }
    return value;
}

static struct value *decode_interfaces(struct decoder *decoder, remote_addr address, int64_t length)
{
    const struct type *entry = TYPE(ifreq_listed);

    if (address == 0)
        return value_unread(decoder->arena, address);

    struct array_walk walk = array_walk(decoder, place_at(address, PHASE_EXIT),
                                        (uint64_t)length / entry->size, entry->size);
    while (array_next(&walk))
        value_add(walk.value, NULL, decode_type(decoder, entry, walk.element));
    return walk.value;
}

static struct value *unless_equal(struct decoder *decoder, struct value *before,
                                  struct value *after)
{
    return value_equal(before, after) ? before : value_changed(decoder->arena, before, after);
}

EXTERN_TYPE(ifconf)
{
    const struct type *layout = TYPE(ifconf_layout);
    struct place after = place_at(place.address, PHASE_EXIT);
    struct value *instead = place_load(decoder, &place, layout->size);

    if (instead)
        return instead;

    /* With no buffer, the program only asks how much room it would need. */
    remote_addr offered = place_field(place, layout, "ifc_buf");
    struct value *room =
        decode_list_length(decoder, (int64_t)place_field(place, layout, "ifc_len"));
    struct value *value = value_new(decoder->arena, VALUE_STRUCT);
    instead = place_load(decoder, &after, layout->size);
    if (instead) {
        /* Text shows the field's name even while its value is to come. */
        struct value *so_far = value_add(value, "ifc_len", value_notation(decoder->arena, "%"));
        value_add(so_far, NULL, offered ? value_changed(decoder->arena, room, instead) : instead);
        return value;
    }

    int64_t used = (int64_t)place_field(after, layout, "ifc_len");
    remote_addr buffer = place_field(after, layout, "ifc_buf");
    struct value *length = decode_list_length(decoder, used);
    value_add(value, "ifc_len", offered ? unless_equal(decoder, room, length) : length);
    value_add(value, "ifc_buf",
              offered && !decoder->failed
                  ? decode_interfaces(decoder, buffer, used)
                  : unless_equal(decoder, value_unread(decoder->arena, offered),
                                 value_unread(decoder->arena, buffer)));
    return value;
}
