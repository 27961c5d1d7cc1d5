/* Socket addresses and their parts. */
#include "decode/decoder.h"

#include <arpa/inet.h>
#include <sys/un.h>

enum { MAX_HARDWARE_ADDRESS = 32, WORD_WIDTH = 8, OCTET_WIDTH = 2 };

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

/* By default, text shows an IPv6 address as `assignment`, in place of both the field's name and
 * its value. With an unknown family or too few bytes, it shows the bytes. */
static struct value *decode_inet_address(struct decoder *decoder, struct place place,
                                         const uint64_t *parameters, const char *assignment)
{
    uint64_t family = parameters[0];
    bool is_field = parameters[1] == 0; /* of a struct, with room for either family */
    size_t length = is_field ? sizeof(struct in6_addr) : parameters[1];

    size_t whole = family == AF_INET ? sizeof(struct in_addr) : sizeof(struct in6_addr);
    size_t size = MIN(length, is_field ? sizeof(struct in6_addr) : whole);
    bool assigns = decoder->options->constants == CONSTANTS_NAMED;

    if ((family != AF_INET && family != AF_INET6) || size < whole)
        return decode_bytes(decoder, place, length, TYPE_HEX | (is_field ? TYPE_WHOLE : 0));

    struct value *instead = place_load(decoder, &place, size);
    if (instead)
        return instead;

    struct value *text = address_text(decoder, (int)family, place);
    if (family == AF_INET)
        return conversion(decoder, place, size, "inet_addr(%)", text);

    struct value *value =
        conversion(decoder, place, size, assigns ? assignment : "inet_pton(AF_INET6, %)", text);
    if (assigns)
        value->traits |= VALUE_NAMELESS;
    return value;
}

EXTERN_TYPE(inet_address)
{
    return decode_inet_address(decoder, place, parameters, "inet_pton(AF_INET6, %)");
}

/* Defines `extern FIELD_field(family, length)`, or with no length for a field of 16 bytes. */
#define ADDRESS_FIELD(field)                                               \
    EXTERN_TYPE(field##_field)                                             \
    {                                                                      \
        return decode_inet_address(decoder, place, parameters,             \
                                   "inet_pton(AF_INET6, %, &" #field ")"); \
    }

ADDRESS_FIELD(addr)
ADDRESS_FIELD(idiag_dst)
ADDRESS_FIELD(idiag_src)
ADDRESS_FIELD(ipv6mr_multiaddr)
ADDRESS_FIELD(rtvia_addr)
ADDRESS_FIELD(sin6_addr)
ADDRESS_FIELD(tcpm_addr)
ADDRESS_FIELD(u)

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

EXTERN_TYPE(padded_x8)
{
    return padded_hex(decoder, place.bytes[0], OCTET_WIDTH);
}

EXTERN_TYPE(padded_x32)
{
    return padded_hex(decoder, place_unsigned(place, 0, sizeof(uint32_t)), WORD_WIDTH);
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
    return length == 0 && decoder->options->constants == CONSTANTS_BOTH ? address->raw : address;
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

EXTERN_TYPE(stored_sockaddr)
{
    return decode_sockaddr(decoder, place, sizeof(struct sockaddr_storage));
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
