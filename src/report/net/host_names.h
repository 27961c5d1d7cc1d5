/* The names that recent lookups gave addresses to. */
#ifndef REPORT_NET_HOST_NAMES_H
#define REPORT_NET_HOST_NAMES_H

#include "report/net/net.h"

/* A zeroed one is ready. */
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
