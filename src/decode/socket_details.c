/* Tells what a socket is bound and connected to, as in TCP:[127.0.0.1:80->127.0.0.1:41000]. */
#include "decode/decoder.h"

#include <arpa/inet.h>
#include <fnmatch.h>
#include <linux/netlink.h>
#include <sys/un.h>

static struct value *name_copy(struct arena *arena, const char *text)
{
    return value_name(arena, arena_copy(arena, text, strlen(text)));
}

/* NULL if it has no port. */
static struct value *decode_endpoint(struct arena *arena, const struct socket_address *address)
{
    const struct sockaddr_in *four = (const struct sockaddr_in *)&address->storage;
    const struct sockaddr_in6 *six = (const struct sockaddr_in6 *)&address->storage;
    bool is_six = address->storage.ss_family == AF_INET6;
    in_port_t port = is_six ? six->sin6_port : four->sin_port;
    char host[INET6_ADDRSTRLEN];

    if (address->length == 0 || port == 0 ||
        !inet_ntop(address->storage.ss_family,
                   is_six ? (const void *)&six->sin6_addr : &four->sin_addr, host, sizeof host))
        return NULL;

    struct value *endpoint = value_notation(arena, is_six ? "[%]:%" : "%:%");
    value_add(endpoint, "address", name_copy(arena, host));
    value_add(endpoint, "port", value_integer(arena, ntohs(port), 0));
    return endpoint;
}

/* Each of these adds its fields, and returns their template. */

static const char *add_endpoints(struct arena *arena, struct value *out,
                                 const struct socket_details *socket)
{
    if (!value_add(out, "local", decode_endpoint(arena, &socket->local)))
        return NULL;
    return value_add(out, "peer", decode_endpoint(arena, &socket->peer)) ? "%:[%->%]" : "%:[%]";
}

static const char *add_unix_ends(struct arena *arena, struct value *out,
                                 const struct socket_details *socket)
{
    const struct sockaddr_un *local = (const struct sockaddr_un *)&socket->local.storage;
    size_t start = offsetof(struct sockaddr_un, sun_path);
    size_t size = MIN(MAX(socket->local.length, start) - start, sizeof local->sun_path);
    bool abstract = local->sun_path[0] == '\0', connected = socket->peer_inode != 0;

    value_add(out, "inode", value_integer(arena, socket->inode, 0));
    if (connected)
        value_add(out, "peer_inode", value_integer(arena, socket->peer_inode, 0));
    if (size == 0)
        return connected ? "%:[%->%]" : "%:[%]";

    size_t length = strnlen(local->sun_path + abstract, size - abstract);
    value_add(out, abstract ? "abstract_name" : "path",
              value_bytes(arena, arena_copy(arena, local->sun_path + abstract, length), length));
    if (abstract)
        return connected ? "%:[%->%,@%]" : "%:[%,@%]";
    return connected ? "%:[%->%,%]" : "%:[%,%]";
}

static const char *add_netlink_port(struct decoder *decoder, struct value *out,
                                    const struct socket_details *socket)
{
    const struct sockaddr_nl *local = (const struct sockaddr_nl *)&socket->local.storage;
    const char *name = enum_name(TYPE(netlink_protocol), (uint64_t)socket->protocol);

    if (local->nl_pid == 0 || !name)
        return NULL;
    value_add(out, "protocol", value_name(decoder->arena, name + strlen("NETLINK_")));
    value_add(out, "port", value_integer(decoder->arena, local->nl_pid, 0));
    return "%:[%:%]";
}

struct value *decode_socket_details(struct decoder *decoder, const struct socket_details *socket)
{
    const char *name = socket->protocol_name;
    struct value *details = value_notation(decoder->arena, NULL);

    value_add(details, "kind", name_copy(decoder->arena, name));
    if (fnmatch("UNIX*", name, 0) == 0)
        details->text = add_unix_ends(decoder->arena, details, socket);
    else if (strcmp(name, "NETLINK") == 0)
        details->text = add_netlink_port(decoder, details, socket);
    else if (fnmatch("@(TCP|MPTCP|UDP|DCCP|SCTP)*", name, FNM_EXTMATCH) == 0)
        details->text = add_endpoints(decoder->arena, details, socket);
    else if (fnmatch("@(RAW|PING|L2TP)*", name, FNM_EXTMATCH) != 0)
        return NULL;

    if (!details->text) {
        details->text = "%:[%]";
        value_add(details, "inode", value_integer(decoder->arena, socket->inode, 0));
    }
    return details;
}
