/* Walks netlink messages and their attributes. The descriptions say what is in each. */
#include "decode/types/network/netlink.h"
#include "decode/types/common.h"

#include "decode/types/network/socket_address.h"

#include <linux/netlink.h>

enum {
    HEADER_SIZE = sizeof(struct nlmsghdr),
    ATTRIBUTE_HEADER_SIZE = sizeof(struct nlattr),
    MAX_QUOTED_DEPTH = 8, /* of errors that quote errors */
};

/* Messages, attributes or next hops, each of which begins with its length. */
struct chain {
    size_t header_size, length_size;
    struct value *(*decode)(struct decoder *decoder, const struct chain *chain, struct place item);
    uint64_t kind;   /* the protocol of messages, or the set of attributes */
    uint64_t family; /* of the addresses in attributes */
    unsigned depth;  /* of messages */
};

/* In this file, the size of a place is the size of what is there. */
static struct place first_bytes(struct place place, size_t size)
{
    place.size = MIN(place.size, size);
    return place;
}

static struct value *hex(struct decoder *decoder, struct place place)
{
    return decode_bytes(decoder, place, place.size, TYPE_HEX);
}

static void add_varying(struct value *parent, const char *name, struct value *child)
{
    if (value_add(parent, name, child))
        child->traits |= VALUE_VARIES;
}

/* Text shows the children of a struct or an array in brackets, or an only child bare. */
static struct value *as_sequence(struct decoder *decoder, struct value *whole)
{
    bool bare = whole->first && whole->first == whole->last && !(whole->traits & VALUE_TRUNCATED);
    struct value *sequence =
        bare ? value_notation(decoder->arena, "%") : value_new(decoder->arena, VALUE_ARRAY);

    sequence->first = whole->first;
    sequence->last = whole->last;
    sequence->traits = whole->traits;
    sequence->meaning = whole;
    return sequence;
}

static struct value *decode_remnant(struct decoder *decoder, struct place place)
{
    struct value *remnant = value_new(decoder->arena, VALUE_STRUCT);

    value_add(remnant, "bytes", hex(decoder, place));
    return as_sequence(decoder, remnant);
}

static struct value *decode_chain(struct decoder *decoder, const struct chain *chain,
                                  struct place rest)
{
    struct value *list = value_new(decoder->arena, VALUE_ARRAY);
    uint64_t limit = decoder->options->verbose ? UINT64_MAX : decoder->options->string_limit;

    for (uint64_t count = 0; rest.size > 0; count++) {
        if (rest.size < chain->header_size) {
            value_add(list, NULL, decode_remnant(decoder, rest));
            break;
        }
        if (count == limit || decoder_budget(decoder) == 0) {
            list->traits |= VALUE_TRUNCATED;
            break;
        }

        size_t length = place_unsigned(rest, 0, chain->length_size);
        struct place item = first_bytes(rest, MAX(length, chain->header_size));
        value_add(list, NULL, chain->decode(decoder, chain, item));
        if (length < chain->header_size)
            break;
        rest = place_offset(rest, align_up(length, NLMSG_ALIGNTO));
    }
    return as_sequence(decoder, list);
}

static struct value *decode_attribute(struct decoder *decoder, const struct chain *chain,
                                      struct place place)
{
    struct value *attribute = value_new(decoder->arena, VALUE_STRUCT);
    uint16_t type = (uint16_t)(place_field(place, TYPE(nlattr), "nla_type") & NLA_TYPE_MASK);
    struct place data = place_offset(place, ATTRIBUTE_HEADER_SIZE);

    value_add(attribute, "header", decode_type(decoder, TYPE(nlattr), place, chain->kind));
    if (data.size > 0)
        add_varying(attribute, "value",
                    decode_type(decoder, TYPE(attribute_value), data, chain->kind, type, data.size,
                                chain->family)
                        ?: hex(decoder, data));
    return as_sequence(decoder, attribute);
}

EXTERN_TYPE(netlink_attributes)
{
    const struct chain chain = {.header_size = ATTRIBUTE_HEADER_SIZE,
                                .length_size = sizeof(uint16_t),
                                .decode = decode_attribute,
                                .kind = parameters[0],
                                .family = parameters[2]};
    size_t length = parameters[1];

    if (length == 0)
        return NULL;
    return place_load(decoder, &place, length)
               ?: decode_chain(decoder, &chain, first_bytes(place, length));
}

static struct value *decode_next_hop(struct decoder *decoder, const struct chain *chain,
                                     struct place place)
{
    struct value *hop = value_new(decoder->arena, VALUE_STRUCT);
    struct place rest = place_offset(place, chain->header_size);

    value_add(hop, "header", decode_type(decoder, TYPE(rtnexthop), place));
    value_add(hop, "attributes",
              decode_type(decoder, TYPE(next_hop_attributes), rest, rest.size, chain->family));
    return as_sequence(decoder, hop);
}

EXTERN_TYPE(next_hops)
{
    const struct chain chain = {.header_size = TYPE(rtnexthop)->size,
                                .length_size = sizeof(uint16_t),
                                .decode = decode_next_hop,
                                .family = parameters[1]};

    return decode_chain(decoder, &chain, first_bytes(place, parameters[0]));
}

static struct value *decode_message(struct decoder *decoder, const struct chain *chain,
                                    struct place place);

static struct value *decode_error_number(struct decoder *decoder, struct place place)
{
    return decode_negated_errno(decoder, decode_type(decoder, TYPE(int), place));
}

/* An error quotes the request, or only its header if it is capped. Attributes may follow. */
static struct value *decode_error(struct decoder *decoder, const struct chain *chain,
                                  struct place place, uint64_t flags)
{
    if (place.size < sizeof(int) + HEADER_SIZE || chain->depth == MAX_QUOTED_DEPTH)
        return hex(decoder, place);

    struct chain inner = *chain;
    struct place rest = place_offset(place, sizeof(int));
    size_t length = flags & NLM_F_CAPPED
                        ? HEADER_SIZE
                        : MAX(place_field(rest, TYPE(nlmsghdr), "nlmsg_len"), HEADER_SIZE);
    struct value *parts = value_new(decoder->arena, VALUE_STRUCT);
    struct value *error = value_add(parts, "reply", value_new(decoder->arena, VALUE_STRUCT));

    inner.depth++;
    value_add(error, "error", decode_error_number(decoder, place));
    value_add(error, "msg", decode_message(decoder, &inner, first_bytes(rest, length)));
    rest = place_offset(rest, length);
    value_add(parts, "attributes", decode_type(decoder, TYPE(error_attributes), rest, rest.size));
    return as_sequence(decoder, parts);
}

static void add_route_payload(struct decoder *decoder, struct value *message, uint64_t type,
                              struct place place)
{
    struct value *payload =
        decode_type(decoder, TYPE(route_message_payload), place, type, place.size);

    if (payload)
        value_adopt(message, payload);
    else
        add_varying(message, "body",
                    decode_type(decoder, TYPE(partial_route_body), place, type, place.size));
}

static struct value *decode_message(struct decoder *decoder, const struct chain *chain,
                                    struct place place)
{
    struct value *message = value_new(decoder->arena, VALUE_STRUCT);
    uint64_t type = place_field(place, TYPE(nlmsghdr), "nlmsg_type");
    uint64_t flags = place_field(place, TYPE(nlmsghdr), "nlmsg_flags");
    struct place payload = place_offset(place, HEADER_SIZE);

    value_add(message, "header", decode_type(decoder, TYPE(nlmsghdr), place, chain->kind));
    if (payload.size == 0)
        return as_sequence(decoder, message);
    if (type == NLMSG_ERROR)
        add_varying(message, "body", decode_error(decoder, chain, payload, flags));
    else if (type == NLMSG_DONE && payload.size == sizeof(int))
        add_varying(message, "body", decode_type(decoder, TYPE(int), payload));
    else if (type >= NLMSG_MIN_TYPE && chain->kind == NETLINK_ROUTE)
        add_route_payload(decoder, message, type, payload);
    else
        add_varying(message, "body", hex(decoder, payload));
    return as_sequence(decoder, message);
}

struct value *decode_netlink(struct decoder *decoder, struct place place, uint64_t length,
                             int protocol)
{
    const struct chain chain = {.header_size = HEADER_SIZE,
                                .length_size = sizeof(uint32_t),
                                .decode = decode_message,
                                .kind = (uint64_t)protocol};

    if (length < HEADER_SIZE)
        return decode_bytes(decoder, place, length, TYPE_HEX);
    return place_load(decoder, &place, length)
               ?: decode_chain(decoder, &chain, first_bytes(place, length));
}

/* A string that lacks its final NUL counts as cut. */
EXTERN_TYPE(string_value)
{
    size_t length = parameters[0];
    bool terminated = place_unsigned(place, length - 1, 1) == 0;
    struct value *string = decode_bytes(decoder, place, length - terminated, 0);

    if (!terminated)
        string->traits |= VALUE_TRUNCATED;
    return string;
}

EXTERN_TYPE(in6_addr)
{
    return decode_inet6_address(decoder, place, "inet_pton(AF_INET6, %)");
}

static struct value *decode_indexed(struct decoder *decoder, struct place place, uint64_t length,
                                    const struct type *index, const struct type *element)
{
    if (length < element->size)
        return NULL;

    struct array_walk walk = array_walk(decoder, place, length / element->size, element->size);
    while (array_next(&walk))
        value_add(walk.value, NULL, decode_type(decoder, element, walk.element))->index =
            decode_number(decoder, index, walk.index);
    return walk.value;
}

EXTERN_TYPE(inet_settings)
{
    return decode_indexed(decoder, place, parameters[0], TYPE(inet_setting), TYPE(int));
}

EXTERN_TYPE(inet6_settings)
{
    return decode_indexed(decoder, place, parameters[0], TYPE(inet6_setting), TYPE(int));
}

EXTERN_TYPE(inet6_counters)
{
    return decode_indexed(decoder, place, parameters[0], TYPE(inet6_counter), TYPE(link_counter));
}

EXTERN_TYPE(icmp6_counters)
{
    return decode_indexed(decoder, place, parameters[0], TYPE(icmp6_counter), TYPE(link_counter));
}
