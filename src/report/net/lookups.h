/* Matches the DNS queries that a socket sends with the responses that it receives. */
#ifndef REPORT_NET_LOOKUPS_H
#define REPORT_NET_LOOKUPS_H

#include "report/net/net.h"

struct lookup_listener {
    void (*ended)(struct lookup_listener *listener, const struct lookup *lookup);
};

struct lookups {
    struct lookup_listener *listener;
    struct connection *connection;
    VECTOR(struct lookup) pending; /* oldest first */
    struct buffer sent, received;  /* over TCP, as much as has come of a message */
};

/* For a call that sends, or has received. Sets the connection's is_dns if it sent a query. */
void lookups_observe(struct lookups *lookups, const struct model_call *call,
                     const struct socket_address *server);

/* Ends those that are pending, with an error or with none. */
void lookups_fail(struct lookups *lookups, nanoseconds time, int error);
void lookups_free(struct lookups *lookups);

#endif
