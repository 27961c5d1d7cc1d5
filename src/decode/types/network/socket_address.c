/* Socket addresses and their parts. */
#include "decode/types/network/socket_address.h"

#include <arpa/inet.h>
#include <sys/un.h>

enum { MAX_HARDWARE_ADDRESS = 32, GROUPS_WIDTH = 8, OCTET_WIDTH = 2 };

static struct value *hex_bytes(struct decoder *decoder, struct place place, size_t size)
{
    return decode_bytes(decoder, place, size, TYPE_HEX | TYPE_WHOLE);
}

/* The C expression that would make these bytes. */
static struct value *conversion(struct decoder *decoder, struct place place, size_t size,
                                const char *template, struct value *argument)
{
    struct value *value = value_notation(decoder->arena, template);

    value_add(value, "value", argument);
    value->raw = hex_bytes(decoder, place, size);
    return value;
}

static uint64_t big_endian(struct place place, size_t size)
{
    return (uint64_t)place_integer(place, 0, size, TYPE_BIG_ENDIAN);
}

EXTERN_TYPE(network_u16)
{
    return conversion(decoder, place, 2, "htons(%)",
                      value_integer(decoder->arena, big_endian(place, 2), 0));
}

EXTERN_TYPE(network_u32)
{
    return conversion(decoder, place, 4, "htonl(%)",
                      value_integer(decoder->arena, big_endian(place, 4), 0));
}

EXTERN_TYPE(network_ethernet_protocol)
{
    return conversion(decoder, place, 2, "htons(%)",
                      decode_number(decoder, TYPE(ethernet_protocol), big_endian(place, 2)));
}

static struct value *address_text(struct decoder *decoder, int family, struct place place)
{
    char *text = arena_zalloc(decoder->arena, INET6_ADDRSTRLEN);

    inet_ntop(family, place.bytes, text, INET6_ADDRSTRLEN);
    return value_bytes(decoder->arena, text, strlen(text));
}

EXTERN_TYPE(in_addr)
{
    return conversion(decoder, place, sizeof(struct in_addr), "inet_addr(%)",
                      address_text(decoder, AF_INET, place));
}

struct value *decode_inet6_address(struct decoder *decoder, struct place place,
                                   const char *assignment)
{
    bool assigns = decoder->options->constants == CONSTANTS_NAMED;
    struct value *value = conversion(decoder, place, sizeof(struct in6_addr),
                                     assigns ? assignment : "inet_pton(AF_INET6, %)",
                                     address_text(decoder, AF_INET6, place));

    if (assigns)
        value->traits |= VALUE_NAMELESS;
    return value;
}

EXTERN_TYPE(sin6_addr)
{
    return decode_inet6_address(decoder, place, "inet_pton(AF_INET6, %, &sin6_addr)");
}

EXTERN_TYPE(ipv6mr_multiaddr)
{
    return decode_inet6_address(decoder, place, "inet_pton(AF_INET6, %, &ipv6mr_multiaddr)");
}

EXTERN_TYPE(scope_id)
{
    return decode_type(decoder, parameters[0] ? TYPE(ifindex) : TYPE(uint), place);
}

/* A name in the abstract namespace begins with a NUL, which typed outputs keep. */
EXTERN_TYPE(sun_path)
{
    size_t length = MIN(parameters[0], sizeof((struct sockaddr_un){0}.sun_path));
    struct value *instead = place_load(decoder, &place, length);

    if (instead)
        return instead;
    if (place.bytes[0] != '\0')
        return value_bytes(decoder->arena, place.bytes, strnlen((const char *)place.bytes, length));

    struct value *abstract = value_notation(decoder->arena, "@%");
    value_add(abstract, "name", value_bytes(decoder->arena, place.bytes + 1, length - 1));
    abstract->meaning = value_bytes(decoder->arena, place.bytes, length);
    return abstract;
}

static struct value *padded_hex(struct decoder *decoder, uint64_t number, uint8_t width)
{
    struct value *value = value_integer(decoder->arena, number, VALUE_HEX);

    value->width = width;
    return value;
}

EXTERN_TYPE(netlink_groups)
{
    return padded_hex(decoder, place_unsigned(place, 0, sizeof(uint32_t)), GROUPS_WIDTH);
}

EXTERN_TYPE(octet_list)
{
    uint64_t count = parameters[0], room = parameters[1];
    struct array_walk walk = array_walk(decoder, place, MIN(count, room), 1);

    walk.limit = UINT64_MAX;
    while (array_next(&walk))
        value_add(walk.value, NULL, padded_hex(decoder, walk.element.bytes[0], OCTET_WIDTH));
    if (count > room)
        walk.value->traits |= VALUE_TRUNCATED;
    return walk.value;
}

EXTERN_TYPE(hardware_address)
{
    static const char digits[] = "0123456789abcdef";
    size_t length = MIN(parameters[0], MAX_HARDWARE_ADDRESS);
    struct value *instead = place_load(decoder, &place, length);

    if (instead)
        return instead;

    char *text = arena_zalloc(decoder->arena, 3 * length + 1), *end = text;
    for (size_t i = 0; i < length; i++) {
        if (i > 0)
            *end++ = ':';
        *end++ = digits[place.bytes[i] >> 4];
        *end++ = digits[place.bytes[i] & 0xf];
    }

    struct value *address = value_notation(decoder->arena, text);
    address->raw = hex_bytes(decoder, place, length);
    return address;
}

EXTERN_TYPE(cut_hardware_address)
{
    struct value *whole = decode_type(decoder, TYPE(hardware_address), place, parameters[0]);

    if (parameters[0] <= parameters[1] || whole->kind != VALUE_NOTATION)
        return whole;

    struct value *part = decode_type(decoder, TYPE(hardware_address), place, parameters[1]);
    part->raw = whole->raw;
    part->meaning = whole;
    return part;
}

static struct value *decode_sockaddr(struct decoder *decoder, struct place place, int64_t length)
{
    if (length < (int64_t)sizeof(sa_family_t))
        return value_unread(decoder->arena, place.address);

    size_t size = MIN((size_t)length, sizeof(struct sockaddr_storage));
    struct value *instead = place_load(decoder, &place, size);
    if (instead)
        return instead;

    uint64_t family = place_unsigned(place, 0, sizeof(sa_family_t));
    return decode_type(decoder, TYPE(sockaddr_of_family), place, family, size)
               ?: decode_type(decoder, TYPE(generic_sockaddr), place, size);
}

EXTERN_TYPE(sockaddr)
{
    return decode_sockaddr(decoder, place, (int64_t)parameters[0]);
}

/* The kernel gives the address's whole length, even if less of it had room. */
EXTERN_TYPE(returned_sockaddr)
{
    struct place room = place_at(parameters[0], PHASE_ENTRY);
    struct place length = place_at(parameters[0], PHASE_EXIT);

    if (place_load(decoder, &room, sizeof(int)) || place_load(decoder, &length, sizeof(int)))
        return value_unread(decoder->arena, place.address);
    return decode_sockaddr(decoder, place,
                           MIN((int)place_unsigned(room, 0, sizeof(int)),
                               (int)place_unsigned(length, 0, sizeof(int))));
}
