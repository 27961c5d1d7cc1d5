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

/* The names that recent lookups gave addresses to. A zeroed one is ready. */
struct host_names {
    struct {
        char *address, *name;
    } recent[256];
    size_t count;
};

void host_names_learn(struct host_names *names, const struct lookup *lookup);

/* NULL if it is not known. */
const char *host_names_find(const struct host_names *names, const struct socket_address *address);
void host_names_free(struct host_names *names);

#endif
