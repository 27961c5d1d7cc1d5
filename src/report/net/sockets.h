/* Follows each socket from its connect, accept or bind to its close. calls.c says what each syscall
 * means for it. */
#ifndef REPORT_NET_SOCKETS_H
#define REPORT_NET_SOCKETS_H

#include "event/named_calls.h"
#include "report/net/host_names.h"
#include "report/net/lookups.h"

struct tracked_socket {
    struct connection connection;
    struct lookups lookups;
    bool has_failed; /* to connect, which the program has yet to learn */
    bool has_sent;
    uint64_t written_before, read_before; /* its present connection */
};

struct net {
    struct report report;
    const struct net_settings *settings;
    struct lookup_listener lookup_listener;
    struct call_index calls;
    struct host_names hosts;
    struct buffer lines;
    bool is_detaching;
};

void net_tell(struct net *net, const struct connection *connection);
void net_on_lookup(struct lookup_listener *listener, const struct lookup *lookup);

/* Begins a use of the socket, which concludes any earlier one. */
struct tracked_socket *socket_track(struct net *net, struct model_thread *thread,
                                    struct open_file *file, enum socket_role role,
                                    nanoseconds time);

/* These tell of it, and stop tracking it. The first accepts one that is not tracked. */
void socket_conclude(struct net *net, struct open_file *file, nanoseconds time);
void socket_fail(struct net *net, struct open_file *file, nanoseconds time, int error);

/* One that the program has been told of. If the socket is still connecting, it fails. */
void socket_note_error(struct net *net, struct open_file *file, nanoseconds time, int error);

/* A connect that does not block ends unseen, and the program may look much later. So the kernel is
 * asked how it went, before the program uses the socket again. Accepts NULL. */
void socket_check_handshake(struct tracked_socket *tracked, struct model_thread *thread, int fd,
                            nanoseconds time);

void connection_name_peer(struct net *net, struct connection *connection,
                          const struct socket_address *peer);
void connection_succeed(struct connection *connection, nanoseconds connect_time);

#endif
