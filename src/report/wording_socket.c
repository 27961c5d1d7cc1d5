#include "report/wording_socket.h"

#include <arpa/inet.h>
#include <sys/un.h>

static bool format_unix_address(struct buffer *out, const struct socket_address *address)
{
    const size_t start = offsetof(struct sockaddr_un, sun_path);
    const char *path = (const char *)&address->storage + start;

    if (address->length <= start)
        return false;

    size_t length = MIN(address->length, sizeof address->storage) - start;
    if (*path)
        length = strnlen(path, length);
    for (size_t i = 0; i < length; i++)
        buffer_add_char(out, path[i] ? path[i] : '@');
    return true;
}

bool socket_address_format_host(struct buffer *out, const struct socket_address *address)
{
    const struct sockaddr_in *v4 = (const struct sockaddr_in *)&address->storage;
    const struct sockaddr_in6 *v6 = (const struct sockaddr_in6 *)&address->storage;
    char host[INET6_ADDRSTRLEN];

    switch (address->length > 0 ? address->storage.ss_family : AF_UNSPEC) {
    case AF_INET:
        buffer_add(out, inet_ntop(AF_INET, &v4->sin_addr, host, sizeof host));
        return true;
    case AF_INET6:
        buffer_add(out, inet_ntop(AF_INET6, &v6->sin6_addr, host, sizeof host));
        return true;
    case AF_UNIX:
        return format_unix_address(out, address);
    default:
        return false;
    }
}

static bool is_of_family(const struct socket_address *address, int family)
{
    return address->length > 0 && address->storage.ss_family == family;
}

/* Both families have it in the same place. */
unsigned socket_address_port(const struct socket_address *address)
{
    return is_of_family(address, AF_INET) || is_of_family(address, AF_INET6)
               ? ntohs(((const struct sockaddr_in *)&address->storage)->sin_port)
               : 0;
}

bool socket_address_format(struct buffer *out, const struct socket_address *address)
{
    bool has_brackets = is_of_family(address, AF_INET6);

    buffer_add(out, has_brackets ? "[" : "");
    if (!socket_address_format_host(out, address))
        return false;
    if (!is_of_family(address, AF_UNIX))
        buffer_add_format(out, "%s:%u", has_brackets ? "]" : "", socket_address_port(address));
    return true;
}

void open_file_format(struct buffer *out, const struct open_file *file)
{
    auto_buffer struct buffer address = {0};

    if (!file->socket) {
        buffer_add(out, file->name);
        return;
    }
    buffer_add(out, file->socket->protocol_name);
    if (socket_address_format(&address, &file->socket->peer))
        buffer_add_format(out, " to %s", buffer_text(&address));
    else if (socket_address_format(&address, &file->socket->local))
        buffer_add_format(out, " on %s", buffer_text(&address));
    else
        buffer_add(out, " socket");
}
