/* Builds netlink messages. The sockets are real, but nothing is sent on them. */
#ifndef NETLINK_MESSAGE_H
#define NETLINK_MESSAGE_H

#include "probe.h"

#include <linux/rtnetlink.h>
#include <string.h>
#include <sys/socket.h>

struct message {
    unsigned char bytes[4096];
    size_t size;
};

/* -1 if this kernel lacks the protocol. strace learns it only of a socket that is bound. */
static inline int open_netlink(int protocol)
{
    struct sockaddr_nl address = {.nl_family = AF_NETLINK};
    int fd = socket(AF_NETLINK, SOCK_RAW, protocol);

    return bind(fd, (struct sockaddr *)&address, sizeof address) == 0 ? fd : -1;
}

static inline void add(struct message *message, const void *bytes, size_t size)
{
    memcpy(message->bytes + message->size, bytes, size);
    message->size += size;
}

/* Bytes that count up from `first`; or, from 0, ints that are all 1. */
static inline void add_pattern(struct message *message, unsigned first, size_t size)
{
    for (size_t i = 0; i < size; i++)
        message->bytes[message->size++] = first ? (unsigned char)(first + i % 120) : i % 4 == 0;
}

static inline void add_header(struct message *message, size_t payload, int type, int flags)
{
    add(message, &(struct nlmsghdr){NLMSG_LENGTH(payload), type, flags, 1, 2}, NLMSG_HDRLEN);
}

static inline void add_attribute_header(struct message *message, size_t payload, int type)
{
    add(message, &(struct rtattr){RTA_LENGTH(payload), type}, RTA_LENGTH(0));
}

static inline void add_padding(struct message *message)
{
    add(message, "\0\0\0", -message->size % NLMSG_ALIGNTO);
}

/* Sends the message, of which the last bytes are unreadable, and empties it. */
static inline void send_cut(int fd, struct message *message, size_t unreadable_bytes)
{
    PROBE(message->size, SYS_sendto, fd,
          at_page_end(message->bytes, message->size - unreadable_bytes), message->size);
    message->size = 0;
}

#endif
