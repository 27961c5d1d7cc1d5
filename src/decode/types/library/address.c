/* The resolver's Internet addresses, as text. */
#include "decode/decoder.h"

#include <arpa/inet.h>

static struct value *decode_address(struct decoder *decoder, struct place place, int family)
{
    if (family != AF_INET && family != AF_INET6)
        return value_unread(decoder->arena, place.address);

    size_t size = family == AF_INET ? sizeof(struct in_addr) : sizeof(struct in6_addr);
    struct value *instead = place_load(decoder, &place, size);
    if (instead)
        return instead;

    char *text = arena_zalloc(decoder->arena, INET6_ADDRSTRLEN);
    inet_ntop(family, place.bytes, text, INET6_ADDRSTRLEN);
    return value_bytes(decoder->arena, text, strlen(text));
}

EXTERN_TYPE(c_address)
{
    return decode_address(decoder, place, (int)parameters[0]);
}

EXTERN_TYPE(c_host_addresses)
{
    enum { MOST = 1 << 16 };
    size_t word = decoder->abi->word_size;
    struct array_walk walk = array_walk(decoder, place, MOST, word);

    while (array_next(&walk)) {
        remote_addr address = place_unsigned(walk.element, 0, word);
        if (address == 0)
            break;
        value_add(walk.value, NULL,
                  decode_address(decoder, place_at(address, place.phase), (int)parameters[0]));
    }
    return walk.value;
}
