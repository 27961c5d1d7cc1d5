/* The TCP sockets of network namespaces, as /proc lists them. That needs no privilege. */
#ifndef PROC_TCP_TABLE_H
#define PROC_TCP_TABLE_H

#include "base/map.h"
#include "base/vector.h"
#include "event/facts.h"

#include <netinet/in.h>

/* An IPv4 address is mapped into IPv6, as the other end may see it. */
struct tcp_end {
    struct in6_addr host;
    uint16_t port;
};

struct tcp_socket {
    struct tcp_end local, peer;
    unsigned state;          /* such as TCP_ESTABLISHED */
    uint32_t unsent, unread; /* bytes; a listener's unread are connections */
    uint64_t inode;          /* 0 until it is accepted, and once it is closed */
};

typedef VECTOR(struct tcp_socket) tcp_table;

/* A zeroed one is ready. */
struct tcp_tables {
    struct map by_namespace;
};

void tcp_tables_free(struct tcp_tables *tables);

/* Adds the sockets of a file such as "net/tcp6". Those of UDP have the same form. */
void tcp_table_read(tcp_table *table, pid_t tid, const char *name);

/* That of a thread's namespace, which is read once. */
const tcp_table *tcp_table_of(struct tcp_tables *tables, pid_t tid);

/* These return NULL if the table has none. */
const struct tcp_socket *tcp_table_find(const tcp_table *table, uint64_t inode);
const struct tcp_socket *tcp_table_other_end(const tcp_table *table,
                                             const struct tcp_socket *socket);
const struct tcp_socket *tcp_table_listener(const tcp_table *table, struct tcp_end end);

struct socket_address tcp_end_address(struct tcp_end end);
const char *tcp_state_name(unsigned state);

#endif
