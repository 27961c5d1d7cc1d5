/* Lists of netlink attributes. */
#include "decode/types/network/netlink.h"

#include <linux/genetlink.h>
#include <linux/if_link.h>
#include <linux/netlink.h>

enum { HEADER_SIZE = sizeof(struct nlattr) };

struct attributes {
    struct chain chain;
    const struct type *names, *values;
    uint64_t context[2]; /* the last parameters of the values */
};

static uint16_t kind_of(struct place attribute)
{
    return (uint16_t)(place_unsigned(attribute, offsetof(struct nlattr, nla_type), 2) &
                      NLA_TYPE_MASK);
}

static struct value *decode_header(struct decoder *decoder, const struct type *names,
                                   struct place place)
{
    struct value *header = decode_type(decoder, TYPE(nlattr), place);

    value_add(value_child(header, "nla_type"), "name",
              decode_number(decoder, names, kind_of(place)));
    return header;
}

static size_t least_size(const struct type *type)
{
    if (type->kind == TYPE_ARRAY)
        return type->inner->size;
    return type->kind == TYPE_STRUCT && type->expr ? 0 : type->size;
}

/* Bytes in hex, unless there are enough of them for the type. */
static struct value *decode_if_whole(struct decoder *decoder, struct instance instance,
                                     struct place place, size_t length)
{
    instance = resolve_instance(decoder, instance);
    if (!instance.type || length < least_size(instance.type))
        return decode_hex(decoder, place, length);
    return decode_in_scope(
        decoder, instance.type, place,
        &(struct scope){.record.phase = place.phase, .parameters = instance.parameters});
}

static struct value *decode_attribute(struct decoder *decoder, struct chain *chain,
                                      struct place place, size_t length)
{
    const struct attributes *set = CONTAINER_OF(chain, struct attributes, chain);
    struct value *attribute = value_new(decoder->arena, VALUE_STRUCT);
    size_t size = length - HEADER_SIZE;
    struct instance value = {set->values, {kind_of(place), size, set->context[0], set->context[1]}};

    value_add(attribute, "header", decode_header(decoder, set->names, place));
    if (size > 0)
        add_varying(attribute, "data",
                    decode_if_whole(decoder, value, place_offset(place, HEADER_SIZE), size));
    return as_sequence(decoder, attribute);
}

static struct value *decode_attributes(struct decoder *decoder, struct attributes set,
                                       struct place place, const uint64_t *parameters)
{
    int64_t length = (int64_t)parameters[0];

    set.chain =
        (struct chain){HEADER_SIZE, sizeof(uint16_t), set.chain.decode ?: decode_attribute, false};
    memcpy(set.context, &parameters[1], sizeof set.context);
    return length > 0 ? decode_chain(decoder, &set.chain, place, (size_t)length) : NULL;
}

/* Defines `extern SET_attributes(length, ...)` from `enum SET_attribute`, which names them, and
 * `type SET_value(kind, length, ...)`, which is given the same further parameters. */
#define ATTRIBUTES(set)                                                                         \
    EXTERN_TYPE(set##_attributes)                                                               \
    {                                                                                           \
        struct attributes list = {.names = TYPE(set##_attribute), .values = TYPE(set##_value)}; \
        return decode_attributes(decoder, list, place, parameters);                             \
    }

ATTRIBUTES(action)
ATTRIBUTES(action_list)
ATTRIBUTES(action_root)
ATTRIBUTES(address)
ATTRIBUTES(aggregation_counter)
ATTRIBUTES(bond_counter)
ATTRIBUTES(bridge)
ATTRIBUTES(bridge_counter)
ATTRIBUTES(bridge_family)
ATTRIBUTES(bridge_port)
ATTRIBUTES(bridge_tunnel)
ATTRIBUTES(constraint)
ATTRIBUTES(constraint_list)
ATTRIBUTES(dcb)
ATTRIBUTES(down_reason)
ATTRIBUTES(error)
ATTRIBUTES(family)
ATTRIBUTES(family_counter)
ATTRIBUTES(forwarding)
ATTRIBUTES(function)
ATTRIBUTES(function_counter)
ATTRIBUTES(function_list)
ATTRIBUTES(function_vlan)
ATTRIBUTES(hop)
ATTRIBUTES(inet)
ATTRIBUTES(inet6)
ATTRIBUTES(inet6_report)
ATTRIBUTES(inet_reply)
ATTRIBUTES(inet_report)
ATTRIBUTES(inet_request)
ATTRIBUTES(label)
ATTRIBUTES(link)
ATTRIBUTES(link_counter)
ATTRIBUTES(link_property)
ATTRIBUTES(mctp)
ATTRIBUTES(metric)
ATTRIBUTES(mpls_counter)
ATTRIBUTES(multicast)
ATTRIBUTES(multicast_entry)
ATTRIBUTES(multicast_extra)
ATTRIBUTES(multicast_group)
ATTRIBUTES(multicast_group_list)
ATTRIBUTES(multicast_table)
ATTRIBUTES(namespace)
ATTRIBUTES(neighbour)
ATTRIBUTES(neighbour_table)
ATTRIBUTES(netlink_reply)
ATTRIBUTES(next_hop)
ATTRIBUTES(offload_counter)
ATTRIBUTES(opaque)
ATTRIBUTES(operation)
ATTRIBUTES(operation_list)
ATTRIBUTES(operation_policy)
ATTRIBUTES(operation_policy_list)
ATTRIBUTES(packet_reply)
ATTRIBUTES(policy_list)
ATTRIBUTES(port)
ATTRIBUTES(port_list)
ATTRIBUTES(querier)
ATTRIBUTES(resilient_bucket)
ATTRIBUTES(resilient_group)
ATTRIBUTES(route)
ATTRIBUTES(router)
ATTRIBUTES(router_port)
ATTRIBUTES(rule)
ATTRIBUTES(setting)
ATTRIBUTES(size_table)
ATTRIBUTES(smc_reply)
ATTRIBUTES(statistics)
ATTRIBUTES(storage)
ATTRIBUTES(storage_list)
ATTRIBUTES(subflow)
ATTRIBUTES(table_parameter)
ATTRIBUTES(tls)
ATTRIBUTES(traffic)
ATTRIBUTES(traffic_counter)
ATTRIBUTES(tun)
ATTRIBUTES(unix_reply)
ATTRIBUTES(upper_layer)
ATTRIBUTES(xdp)

/* The constant whose name an attribute holds, or 0. */
static uint64_t constant_named(const struct type *type, struct place attribute, size_t length)
{
    struct place name = place_offset(attribute, HEADER_SIZE);
    size_t size = MIN(length - HEADER_SIZE, name.size);

    if (size == 0)
        return 0;
    size = strnlen((const char *)name.bytes, size);
    for (size_t i = 0; i < type->count; i++) {
        const struct constant *constant = &type->constants[i];
        if (strlen(constant->name) == size && memcmp(constant->name, name.bytes, size) == 0)
            return constant->value;
    }
    return 0;
}

/* The kind of a link, or of its master, says what is in the attributes that follow. */
static struct value *decode_link_info(struct decoder *decoder, struct chain *chain,
                                      struct place place, size_t length)
{
    struct attributes *set = CONTAINER_OF(chain, struct attributes, chain);
    uint16_t kind = kind_of(place);

    if ((kind == IFLA_INFO_KIND || kind == IFLA_INFO_SLAVE_KIND) && length > HEADER_SIZE)
        set->context[kind == IFLA_INFO_SLAVE_KIND] = constant_named(TYPE(link_kind), place, length);
    return decode_attribute(decoder, chain, place, length);
}

EXTERN_TYPE(link_info_attributes)
{
    struct attributes set = {.chain.decode = decode_link_info,
                             .names = TYPE(link_info_attribute),
                             .values = TYPE(link_info_value)};

    return decode_attributes(decoder, set, place, parameters);
}

/* The name of a generic family says what the numbers of its commands mean. */
static struct value *decode_control(struct decoder *decoder, struct chain *chain,
                                    struct place place, size_t length)
{
    uint64_t *family = &CONTAINER_OF(chain, struct attributes, chain)->context[0];

    if (kind_of(place) == CTRL_ATTR_FAMILY_NAME)
        *family = constant_named(TYPE(family_with_commands), place, length) ?: *family;
    return decode_attribute(decoder, chain, place, length);
}

EXTERN_TYPE(control_attributes)
{
    struct attributes set = {.chain.decode = decode_control,
                             .names = TYPE(control_attribute),
                             .values = TYPE(control_value)};
    bool is_received = place.phase == PHASE_EXIT;

    return decode_attributes(decoder, set, place, (uint64_t[]){parameters[0], 0, is_received});
}

EXTERN_TYPE(bytecode_rest)
{
    struct instance operand = {TYPE(bytecode_operand), {parameters[0], parameters[1]}};
    struct value *rest = value_notation(decoder->arena, ", %");

    value_add(rest, "operand", decode_if_whole(decoder, operand, place, parameters[1]));
    rest->traits |= VALUE_VARIES;
    return rest;
}

struct hops {
    struct chain chain;
    uint64_t family;
};

static struct value *decode_hop(struct decoder *decoder, struct chain *chain, struct place place,
                                size_t length)
{
    struct value *hop = value_new(decoder->arena, VALUE_STRUCT);

    value_add(hop, "header", decode_type(decoder, TYPE(rtnexthop), place));
    value_add(hop, "attributes",
              decode_type(decoder, TYPE(hop_attributes), place_offset(place, chain->header_size),
                          length - chain->header_size,
                          CONTAINER_OF(chain, struct hops, chain)->family));
    return as_sequence(decoder, hop);
}

EXTERN_TYPE(hops)
{
    struct hops hops = {{TYPE(rtnexthop)->size, sizeof(uint16_t), decode_hop, true}, parameters[1]};

    return decode_chain(decoder, &hops.chain, place, parameters[0]);
}
