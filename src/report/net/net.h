/* --net: connections, listeners and DNS lookups, each told of as it completes. */
#ifndef REPORT_NET_NET_H
#define REPORT_NET_NET_H

#include "report/net/dns.h"
#include "report/report.h"

enum socket_role {
    SOCKET_UNUSED,
    SOCKET_CLIENT,
    SOCKET_SERVER, /* it was accepted */
    SOCKET_LISTENER,
    SOCKET_OLDER, /* it was connected before the trace */
};

enum { UNKNOWN_TIME = -1 };

struct connection {
    enum socket_role role;
    enum { CONNECTION_PENDING, CONNECTION_MADE, CONNECTION_FAILED } state;
    struct socket_details socket;
    bool is_datagram, is_dns;
    bool was_open; /* before the trace */
    bool outlasts; /* the trace */
    int error;     /* why it failed or broke; 0 if it did not, or the program never asked */
    char *host;    /* the name that was looked up for the peer, or NULL */

    /* Of the process that began to use it. */
    pid_t pid;
    char comm[16];
    uint64_t tag;

    nanoseconds began, ended, connect_time;
    uint64_t sent, received;
};

struct lookup {
    const struct connection *connection;
    struct socket_address server;
    char *name;
    uint16_t id, type;
    nanoseconds began, ended;
    struct dns_message *response; /* NULL if none came */
    int error;                    /* that came instead, or 0 */
};

struct net_listener {
    /* Something to know a process by once it has ended. */
    uint64_t (*tag)(struct net_listener *listener, struct process *process);
    void (*ended)(struct net_listener *listener, const struct connection *connection);
};

struct net_settings {
    bool prints;
    struct net_listener **listener; /* set before the trace begins, if at all */
};

/* Its settings are a struct net_settings. */
extern const struct report_kind net_report;

/* lines.c */

/* "tcp", "udp", "unix", or the kernel's name for it. */
struct transport {
    char name[32];
} connection_transport(const struct connection *connection);

/* "closed", "open", "failed", "broken", "abandoned", "connecting" or "listening". */
const char *connection_outcome(const struct connection *connection);
void connection_write(struct buffer *out, const struct connection *connection, bool json);
void lookup_write(struct buffer *out, const struct lookup *lookup, bool json);

#endif
