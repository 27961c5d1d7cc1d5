/* Buffers on netlink sockets. */
#ifndef DECODE_TYPES_NETLINK_H
#define DECODE_TYPES_NETLINK_H

#include "decode/decoder.h"

/* The messages in `length` bytes, on a socket of the given netlink protocol. */
struct value *decode_netlink(struct decoder *decoder, struct place place, uint64_t length,
                             int protocol);

#endif
