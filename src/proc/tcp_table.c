#include "proc/tcp_table.h"

#include "proc/procfs.h"

#include <netinet/tcp.h>
#include <sys/stat.h>

void tcp_tables_free(struct tcp_tables *tables)
{
    map_each(tcp_table, table, &tables->by_namespace) {
        vector_free(table);
        free(table);
    }
    map_free(&tables->by_namespace);
}

/* Each word of the address as the machine reads it, in eight hex digits; a colon; the port. */
static struct tcp_end parse_end(const char *text)
{
    enum { DIGITS = 8, WORDS = 4 };
    size_t words = strcspn(text, ":") == (size_t)WORDS * DIGITS ? WORDS : 1;
    struct tcp_end end = {.host.s6_addr32[2] = htonl(UINT16_MAX)};

    for (size_t i = 0; i < words && strlen(text) > DIGITS; i++, text += DIGITS) {
        char word[DIGITS + 1] = {0};
        end.host.s6_addr32[WORDS - words + i] =
            (uint32_t)strtoul(memcpy(word, text, DIGITS), NULL, 16);
    }
    end.port = (uint16_t)strtoul(text + (*text == ':'), NULL, 16);
    return end;
}

static void parse_line(tcp_table *table, char *line)
{
    enum { LOCAL = 1, PEER, STATE, QUEUES, INODE = 9, COLUMNS };
    char *columns[COLUMNS], *rest;

    for (size_t i = 0; i < COLUMNS; i++)
        if (!(columns[i] = strtok_r(i == 0 ? line : NULL, " ", &rest)))
            return;

    struct tcp_socket socket = {.local = parse_end(columns[LOCAL]),
                                .peer = parse_end(columns[PEER]),
                                .state = (unsigned)strtoul(columns[STATE], NULL, 16),
                                .unsent = (uint32_t)strtoul(columns[QUEUES], &rest, 16),
                                .inode = strtoull(columns[INODE], NULL, 10)};
    if (*rest != ':')
        return;
    socket.unread = (uint32_t)strtoul(rest + 1, NULL, 16);
    vector_push(table, socket);
}

void tcp_table_read(tcp_table *table, pid_t tid, const char *name)
{
    auto_buffer struct buffer text = {0};

    proc_read(tid, name, &text);
    for (char *rest = buffer_text(&text), *line; (line = strsep(&rest, "\n"));)
        parse_line(table, line);
}

const tcp_table *tcp_table_of(struct tcp_tables *tables, pid_t tid)
{
    auto_free char *path = proc_path(tid, "ns/net");
    struct stat namespace = {0};

    stat(path, &namespace);

    tcp_table *table = map_get(&tables->by_namespace, namespace.st_ino);
    if (!table) {
        table = NEW(tcp_table);
        map_put(&tables->by_namespace, namespace.st_ino, table);
        tcp_table_read(table, tid, "net/tcp");
        tcp_table_read(table, tid, "net/tcp6");
    }
    return table;
}

const struct tcp_socket *tcp_table_find(const tcp_table *table, uint64_t inode)
{
    vector_each(socket, table)
        if (socket->inode == inode)
            return socket;
    return NULL;
}

static bool is_same_end(const struct tcp_end *a, const struct tcp_end *b)
{
    return a->port == b->port && IN6_ARE_ADDR_EQUAL(&a->host, &b->host);
}

const struct tcp_socket *tcp_table_other_end(const tcp_table *table,
                                             const struct tcp_socket *socket)
{
    vector_each(other, table)
        if (is_same_end(&other->local, &socket->peer) && is_same_end(&other->peer, &socket->local))
            return other;
    return NULL;
}

static bool is_any_host(const struct in6_addr *host)
{
    return IN6_IS_ADDR_UNSPECIFIED(host) ||
           (IN6_IS_ADDR_V4MAPPED(host) && host->s6_addr32[3] == INADDR_ANY);
}

const struct tcp_socket *tcp_table_listener(const tcp_table *table, struct tcp_end end)
{
    vector_each(socket, table)
        if (socket->state == TCP_LISTEN && socket->local.port == end.port &&
            (is_any_host(&socket->local.host) || is_same_end(&socket->local, &end)))
            return socket;
    return NULL;
}

struct socket_address tcp_end_address(struct tcp_end end)
{
    struct sockaddr_in narrow = {AF_INET, htons(end.port), {end.host.s6_addr32[3]}};
    struct sockaddr_in6 wide = {AF_INET6, htons(end.port), .sin6_addr = end.host};
    bool is_narrow = IN6_IS_ADDR_V4MAPPED(&end.host);
    struct socket_address address = {.length = is_narrow ? sizeof narrow : sizeof wide};

    memcpy(&address.storage, is_narrow ? (void *)&narrow : &wide, address.length);
    return address;
}

const char *tcp_state_name(unsigned state)
{
    static const char *const names[] = {
        [TCP_ESTABLISHED] = "ESTABLISHED",
        [TCP_SYN_SENT] = "SYN_SENT",
        [TCP_SYN_RECV] = "SYN_RECV",
        [TCP_FIN_WAIT1] = "FIN_WAIT1",
        [TCP_FIN_WAIT2] = "FIN_WAIT2",
        [TCP_TIME_WAIT] = "TIME_WAIT",
        [TCP_CLOSE] = "CLOSE",
        [TCP_CLOSE_WAIT] = "CLOSE_WAIT",
        [TCP_LAST_ACK] = "LAST_ACK",
        [TCP_LISTEN] = "LISTEN",
        [TCP_CLOSING] = "CLOSING",
    };

    return state < COUNT_OF(names) ? names[state] : NULL;
}
