/* Buffers on netlink sockets, and the pieces that their decoders share.
 *
 * A length here is what the program claims. Less than that may be readable, and then whatever lies
 * across the fault shows as its address. */
#ifndef DECODE_TYPES_NETLINK_H
#define DECODE_TYPES_NETLINK_H

#include "decode/decoder.h"

/* netlink.c */

/* The messages in `length` bytes, on a socket of the given netlink protocol. */
struct value *decode_netlink(struct decoder *decoder, struct place place, uint64_t length,
                             int protocol);

/* netlink_chain.c */

/* Messages, attributes or next hops, each of which begins with its length. */
struct chain {
    size_t header_size, length_size;

    /* The item's header is loaded, and `length` includes it. */
    struct value *(*decode)(struct decoder *decoder, struct chain *chain, struct place item,
                            size_t length);
    bool is_whole; /* not cut by the string limit */
};

struct value *decode_chain(struct decoder *decoder, struct chain *chain, struct place place,
                           size_t length);

/* Text shows the fields of a struct as a list, or an only field bare. */
struct value *as_sequence(struct decoder *decoder, struct value *parts);

void add_varying(struct value *parent, const char *name, struct value *child);
struct value *decode_hex(struct decoder *decoder, struct place place, size_t length);

/* A type with its parameters. */
struct instance {
    const struct type *type;
    uint64_t parameters[MAX_PARAMETERS];
};

/* Follows switches and aliases to the type that they pick, which is NULL if they pick none. */
struct instance resolve_instance(struct decoder *decoder, struct instance instance);

#endif
