/* What is sent and received on sockets: buffers, message headers and control messages. */
#include "decode/types/common.h"
#include "decode/types/network/netlink.h"

#include <linux/netlink.h>
#include <sys/socket.h>

enum { NOT_NETLINK = -1, MAX_MESSAGES = 1024 /* in one call */ };

static int netlink_protocol_of(struct decoder *decoder, enum phase phase, int socket)
{
    struct value *fact = decode_fact(decoder, phase, FACT_NETLINK_PROTOCOL, socket);
    int protocol = NOT_NETLINK;

    if (fact && fact->length == sizeof protocol)
        memcpy(&protocol, fact->text, sizeof protocol);
    return protocol;
}

static struct value *decode_data(struct decoder *decoder, struct place place, uint64_t length,
                                 int protocol)
{
    struct value *bytes = decode_bytes(decoder, place, length, 0);

    if (protocol == NOT_NETLINK || decoder->options->shallow || bytes->kind == VALUE_PENDING)
        return bytes;

    struct value *messages = decode_netlink(decoder, place, length, protocol);
    if (!messages)
        return bytes;

    struct value *both = value_notation(decoder->arena, "%");
    add_varying(both, NULL, messages);
    both->meaning = bytes;
    both->traits = VALUE_PARSED;
    return both;
}

EXTERN_TYPE(socket_data)
{
    return decode_data(decoder, place, parameters[1],
                       netlink_protocol_of(decoder, place.phase, (int)parameters[0]));
}

/* A message's name, if it has one, says whether it is netlink. */
EXTERN_TYPE(socket_iovecs)
{
    struct place name = place_at(parameters[3], place.phase);
    bool is_named = !place_load(decoder, &name, sizeof(sa_family_t));
    bool is_netlink = place_unsigned(name, 0, sizeof(sa_family_t)) == AF_NETLINK;
    int protocol = NOT_NETLINK;

    if (!is_named || is_netlink)
        protocol = netlink_protocol_of(decoder, place.phase, (int)parameters[0]);
    if (is_netlink && protocol == NOT_NETLINK)
        protocol = NETLINK_UNUSED;
    return decode_iovecs(decoder, place, parameters[1], parameters[2], decode_data, protocol);
}

static struct value *decode_control_message(struct decoder *decoder, struct place place,
                                            size_t size)
{
    const struct type *header = TYPE(cmsghdr);
    struct value *message = decode_type(decoder, header, place);

    if (size <= header->size)
        return message;

    struct place at = place_offset(place, header->size);
    size_t length = size - header->size;
    struct value *data =
        decode_type(decoder, TYPE(control_data), at, place_field(place, header, "cmsg_level"),
                    place_field(place, header, "cmsg_type"), length)
            ?: decode_bytes(decoder, at, length, TYPE_HEX | TYPE_WHOLE);
    value_add(message, "cmsg_data", data)->traits |= VALUE_VARIES;
    return message;
}

/* No more is shown than the kernel would take. */
static size_t control_room(struct decoder *decoder, enum phase phase, uint64_t length)
{
    struct value *limit =
        length > MIN_PAGE_SIZE ? decode_fact(decoder, phase, FACT_CONTROL_LIMIT, 0) : NULL;

    if (limit)
        length = MIN(length, align_up(strtoull(limit->text, NULL, 10), sizeof(uint64_t)));
    return MIN(length, decoder_budget(decoder) / 2);
}

EXTERN_TYPE(control_messages)
{
    const struct type *header = TYPE(cmsghdr);
    size_t room = control_room(decoder, place.phase, parameters[0]), left = room;

    if (left < header->size)
        return value_unread(decoder->arena, place.address);

    struct value *instead = place_load(decoder, &place, left);
    if (instead)
        return instead;

    struct value *list = value_new(decoder->arena, VALUE_ARRAY);
    for (size_t size = header->size;
         left >= header->size && size >= header->size && decoder_budget(decoder) > 0;) {
        size = MIN(place_field(place, header, "cmsg_len"), left);
        value_add(list, NULL, decode_control_message(decoder, place, size));

        size_t step = MIN(align_up(MAX(size, header->size), decoder->abi->word_size), left);
        place = place_offset(place, step);
        left -= step;
    }
    if (left > 0 || room < parameters[0]) {
        list->traits |= VALUE_TRUNCATED;
        list->number = left > 0 ? place.address : 0;
    }
    return list;
}

EXTERN_TYPE(msg_namelen)
{
    struct value *before = decode_number(decoder, TYPE(int), parameters[0]);
    struct value *after = decode_type(decoder, TYPE(int), place);

    if (!parameters[1] || value_equal(before, after))
        return after;
    return value_changed(decoder->arena, before, after);
}

static uint64_t name_room(struct decoder *decoder, struct place header)
{
    return place_field(header, TYPE(msghdr), "name_length");
}

EXTERN_TYPE(received_message)
{
    struct value *instead = place_load(decoder, &place, TYPE(msghdr)->size);

    if (instead)
        return instead;
    if (decoder->phase == PHASE_ENTRY)
        return decode_pending(decoder);
    if (!decoder->failed)
        return decode_type(decoder, TYPE(msghdr), place_at(place.address, PHASE_EXIT),
                           parameters[0], decoder->call->result, name_room(decoder, place));

    struct value *header = value_new(decoder->arena, VALUE_STRUCT);
    value_add(header, "msg_namelen", decode_number(decoder, TYPE(int), name_room(decoder, place)));
    return header;
}

EXTERN_TYPE(sent_messages)
{
    const struct type *type = TYPE(sent_mmsghdr);
    uint64_t sent = decoder->failed ? 0 : decoder->call->result;
    struct array_walk walk = array_walk(decoder, place, parameters[1], type->size);

    if (decoder->options->shallow)
        return value_unread(decoder->arena, place.address);
    walk.limit = MIN(walk.limit, MAX_MESSAGES);
    while (array_next(&walk))
        value_add(walk.value, NULL,
                  decode_type(decoder, type, walk.element, parameters[0], walk.index < sent));
    return walk.value;
}

EXTERN_TYPE(received_messages)
{
    const struct type *type = TYPE(received_mmsghdr);
    uint64_t count = MIN(parameters[1], MAX_MESSAGES);

    /* The call overwrites the room that each header has for a name. */
    place_load_some(decoder, &place, count * type->size);
    if (decoder->phase == PHASE_ENTRY)
        return decode_pending(decoder);
    if (decoder->failed || decoder->options->shallow)
        return value_unread(decoder->arena, place.address);

    struct array_walk walk =
        array_walk(decoder, place_at(place.address, PHASE_EXIT), decoder->call->result, type->size);
    walk.limit = MIN(walk.limit, count);
    while (array_next(&walk)) {
        uint64_t room = name_room(decoder, place_offset(place, walk.index * type->size));
        value_add(walk.value, NULL, decode_type(decoder, type, walk.element, parameters[0], room));
    }
    return walk.value;
}
