#include "proc/socket_tables.h"

#include "proc/procfs.h"
#include "proc/tcp_table.h"

#include <linux/netlink.h>
#include <netinet/tcp.h>
#include <sys/un.h>

static const struct internet_table {
    const char *protocol_name, *file;
    int family, type, protocol;
} internet_tables[] = {
    {"TCP", "net/tcp", AF_INET, SOCK_STREAM, IPPROTO_TCP},
    {"TCPv6", "net/tcp6", AF_INET6, SOCK_STREAM, IPPROTO_TCP},
    {"UDP", "net/udp", AF_INET, SOCK_DGRAM, IPPROTO_UDP},
    {"UDPv6", "net/udp6", AF_INET6, SOCK_DGRAM, IPPROTO_UDP},
};

static struct socket_address address_of(const void *bytes, size_t length)
{
    struct socket_address address = {.length = (socklen_t)length};

    memcpy(&address.storage, bytes, length);
    return address;
}

static struct socket_address internet_address(int family, struct tcp_end end)
{
    struct sockaddr_in6 wide = {AF_INET6, htons(end.port), .sin6_addr = end.host};

    return family == AF_INET ? tcp_end_address(end) : address_of(&wide, sizeof wide);
}

static bool find_internet(pid_t tid, const struct internet_table *kind,
                          struct socket_details *details, unsigned *tcp_state)
{
    tcp_table table = {0};

    details->type = kind->type;
    details->protocol = kind->protocol;
    tcp_table_read(&table, tid, kind->file);

    const struct tcp_socket *socket = tcp_table_find(&table, details->inode);
    bool is_listed = socket;
    if (is_listed) {
        details->is_listening = socket->state == TCP_LISTEN;
        details->local = internet_address(kind->family, socket->local);
        if (socket->peer.port != 0)
            details->peer = internet_address(kind->family, socket->peer);
        if (tcp_state)
            *tcp_state = socket->state;
    }
    vector_free(&table);
    return is_listed;
}

/* Reads the numbers of the line that has the inode in the last of them, in decimal. Returns the
 * rest of that line, or NULL. Each letter of radixes is d or x, for a number. */
static const char *find_line(struct buffer *table, uint64_t inode, const char *radixes,
                             uint64_t *numbers)
{
    size_t count = strlen(radixes);

    for (char *rest = buffer_text(table), *line; (line = strsep(&rest, "\n"));) {
        for (size_t i = 0; i < count; i++)
            numbers[i] = strtoull(line + (*line == ':'), &line, radixes[i] == 'x' ? 16 : 10);
        if (numbers[count - 1] == inode)
            return line;
    }
    return NULL;
}

static bool find_unix(pid_t tid, struct socket_details *details)
{
    enum { FLAGS = 3, TYPE, INODE = 6, ACCEPTS = 1 << 16 };
    auto_buffer struct buffer table = {0};
    struct sockaddr_un local = {AF_UNIX};
    uint64_t numbers[INODE + 1];

    proc_read(tid, "net/unix", &table);

    const char *name = find_line(&table, details->inode, "xxxxxxd", numbers);
    if (!name)
        return false;
    name += *name == ' ';

    size_t length = strnlen(name, sizeof local.sun_path);
    memcpy(local.sun_path, name, length);
    if (*name == '@')
        local.sun_path[0] = '\0';
    details->type = (int)numbers[TYPE];
    details->is_listening = numbers[FLAGS] & ACCEPTS;
    details->local = address_of(&local, offsetof(struct sockaddr_un, sun_path) + length);
    return true;
}

static bool find_netlink(pid_t tid, struct socket_details *details)
{
    enum { PROTOCOL = 1, PORT, GROUPS, INODE = 9 };
    auto_buffer struct buffer table = {0};
    uint64_t numbers[INODE + 1];

    proc_read(tid, "net/netlink", &table);
    if (!find_line(&table, details->inode, "xddxdddddd", numbers))
        return false;

    struct sockaddr_nl local = {AF_NETLINK, 0, (uint32_t)numbers[PORT], (uint32_t)numbers[GROUPS]};
    details->protocol = (int)numbers[PROTOCOL];
    details->local = address_of(&local, sizeof local);
    return true;
}

bool socket_tables_find(pid_t tid, struct socket_details *details, unsigned *tcp_state)
{
    const char *name = details->protocol_name;

    for (size_t i = 0; i < COUNT_OF(internet_tables); i++)
        if (strcmp(name, internet_tables[i].protocol_name) == 0)
            return find_internet(tid, &internet_tables[i], details, tcp_state);
    if (strncmp(name, "UNIX", strlen("UNIX")) == 0)
        return find_unix(tid, details);
    return strcmp(name, "NETLINK") == 0 && find_netlink(tid, details);
}
