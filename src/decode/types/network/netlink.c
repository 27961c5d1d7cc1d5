/* Netlink messages. The descriptions say what is in each. */
#include "decode/types/network/netlink.h"
#include "decode/types/common.h"

#include <linux/netlink.h>

enum {
    HEADER_SIZE = sizeof(struct nlmsghdr),
    MAX_QUOTED_DEPTH = 8, /* of errors that quote errors */
};

struct messages {
    struct chain chain;
    int protocol;
    unsigned depth;
};

static struct value *decode_message(struct decoder *decoder, struct chain *chain,
                                    struct place place, size_t length);

static struct value *decode_quoted(struct decoder *decoder, struct messages messages,
                                   struct place place, size_t length)
{
    messages.depth++;
    if (length < HEADER_SIZE || messages.depth > MAX_QUOTED_DEPTH) {
        struct value *remnant = value_new(decoder->arena, VALUE_STRUCT);
        value_add(remnant, "bytes", decode_hex(decoder, place, length));
        return as_sequence(decoder, remnant);
    }
    return place_load(decoder, &place, HEADER_SIZE)
               ?: decode_message(decoder, &messages.chain, place, length);
}

/* An error quotes the request, or only its header if it is capped. Attributes may follow. */
static struct value *decode_error(struct decoder *decoder, const struct messages *messages,
                                  struct place place, size_t length, uint64_t flags)
{
    if (length < sizeof(struct nlmsgerr))
        return decode_hex(decoder, place, length);

    struct value *unread = place_load(decoder, &place, sizeof(struct nlmsgerr));
    if (unread)
        return unread;

    struct place quote = place_offset(place, sizeof(int));
    size_t left = length - sizeof(int);
    size_t claimed = flags & NLM_F_CAPPED ? 0 : place_field(quote, TYPE(nlmsghdr), "nlmsg_len");
    size_t quoted = MIN(MAX(claimed, HEADER_SIZE), left);
    struct value *parts = value_new(decoder->arena, VALUE_STRUCT);
    struct value *error = value_add(parts, "reply", value_new(decoder->arena, VALUE_STRUCT));

    value_add(error, "error",
              decode_negated_errno(decoder, decode_type(decoder, TYPE(int), place)));
    value_add(error, "msg", decode_quoted(decoder, *messages, quote, quoted));
    value_add(
        parts, "attributes",
        decode_type(decoder, TYPE(error_attributes), place_offset(quote, quoted), left - quoted));
    return as_sequence(decoder, parts);
}

/* Of a body that is not all there, text shows the first byte: an address family. */
static struct value *decode_family_alone(struct decoder *decoder, struct instance body,
                                         struct place place, bool is_short)
{
    const struct member *family = &body.type->members[0];
    struct value *value = value_new(decoder->arena, VALUE_STRUCT);

    add_member(value, family, decode_type(decoder, family->type, place));
    if (is_short)
        value->traits |= VALUE_TRUNCATED;
    else
        value_add(value, "rest", value_unread(decoder->arena, place.address + 1))->traits |=
            VALUE_NAMELESS;
    return value;
}

/* A payload is described as a struct: a body of fixed size, and then what may follow it. */
static void add_payload(struct decoder *decoder, struct value *message, struct instance payload,
                        struct place place, size_t length, bool begins_with_family)
{
    const struct member *members = payload.type->members;
    struct instance body =
        resolve_instance(decoder, (struct instance){members[0].type, {payload.parameters[0]}});
    bool is_short = length < body.type->size;

    if (!is_short && !place_load(decoder, &place, body.type->size)) {
        struct scope scope = {.record = place, .parameters = payload.parameters};
        add_varying(message, "body", decode_member(decoder, &members[0], &scope));
        for (size_t i = 1; i < payload.type->count && length > members[i].offset; i++)
            add_member(message, &members[i], decode_member(decoder, &members[i], &scope));
    } else if (begins_with_family) {
        add_varying(message, "body", decode_family_alone(decoder, body, place, is_short));
    } else {
        add_varying(message, "body",
                    is_short ? decode_hex(decoder, place, length)
                             : value_unread(decoder->arena, place.address));
    }
}

static const struct type *payload_type(struct decoder *decoder, int protocol)
{
    switch (protocol) {
    case NETLINK_ROUTE:
        return TYPE(route_message_payload);
    case NETLINK_SOCK_DIAG:
        return TYPE(diag_message_payload);
    case NETLINK_NETFILTER:
        return TYPE(netfilter_message_payload);
    case NETLINK_GENERIC:
        return TYPE(generic_message_payload);
    default:
        return NULL;
    }
}

static void add_content(struct decoder *decoder, struct value *message,
                        const struct messages *messages, struct place header, size_t length)
{
    uint64_t type = place_field(header, TYPE(nlmsghdr), "nlmsg_type");
    uint64_t flags = place_field(header, TYPE(nlmsghdr), "nlmsg_flags");
    struct place place = place_offset(header, HEADER_SIZE);
    const struct type *payload = payload_type(decoder, messages->protocol);
    bool has_family =
        messages->protocol == NETLINK_ROUTE || messages->protocol == NETLINK_SOCK_DIAG;

    if (type == NLMSG_ERROR) {
        add_varying(message, "body", decode_error(decoder, messages, place, length, flags));
    } else if (type == NLMSG_DONE && length == sizeof(int)) {
        add_varying(message, "body", decode_type(decoder, TYPE(int), place));
    } else if (type < NLMSG_MIN_TYPE || !payload ||
               (has_family && place_load(decoder, &place, 1))) {
        add_varying(message, "body", decode_hex(decoder, place, length));
    } else {
        struct instance instance = {payload, {type, length, place_unsigned(place, 0, 1), flags}};
        add_payload(decoder, message, resolve_instance(decoder, instance), place, length,
                    has_family);
    }
}

static struct value *decode_message(struct decoder *decoder, struct chain *chain,
                                    struct place place, size_t length)
{
    const struct messages *messages = CONTAINER_OF(chain, struct messages, chain);
    struct value *message = value_new(decoder->arena, VALUE_STRUCT);

    value_add(message, "header",
              decode_type(decoder, TYPE(nlmsghdr), place, (uint64_t)messages->protocol));
    if (length > HEADER_SIZE)
        add_content(decoder, message, messages, place, length - HEADER_SIZE);
    return as_sequence(decoder, message);
}

/* The kernel's device events are plain text. Those that udev passes on have a header. */
static struct value *decode_device_event(struct decoder *decoder, struct place place, size_t length)
{
    static const char prefix[] = "libudev";
    const struct type *header = TYPE(udev_header);

    if (length < header->size || place.size < header->size ||
        memcmp(place.bytes, prefix, sizeof prefix) != 0)
        return NULL;

    struct value *event = value_new(decoder->arena, VALUE_STRUCT);
    value_add(event, "header", decode_type(decoder, header, place));
    if (length > header->size)
        value_add(
            event, "properties",
            decode_bytes(decoder, place_offset(place, header->size), length - header->size, 0));
    return as_sequence(decoder, event);
}

struct value *decode_netlink(struct decoder *decoder, struct place place, uint64_t length,
                             int protocol)
{
    struct messages messages = {
        {HEADER_SIZE, sizeof(uint32_t), decode_message, false}, protocol, 0};

    place_load_some(decoder, &place, MIN(length, decoder_budget(decoder) / 2));
    if (protocol == NETLINK_KOBJECT_UEVENT)
        return decode_device_event(decoder, place, length);
    if (length < HEADER_SIZE)
        return decode_hex(decoder, place, length);
    return decode_chain(decoder, &messages.chain, place, length);
}

/* The kernel numbers generic families as they register. */
EXTERN_TYPE(generic_family)
{
    struct value *family = decode_type(decoder, TYPE(unknown_generic_family), place);
    struct value *name =
        decode_fact(decoder, place.phase, FACT_GENERIC_FAMILY, (int64_t)family->number);

    if (name)
        value_add_name(decoder->arena, family, name->text);
    return family;
}
