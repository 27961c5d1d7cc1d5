#include "report/net/sockets.h"

#include "base/text.h"
#include "report/wording.h"
#include "report/wording_socket.h"

#include <errno.h>

void net_on_lookup(struct lookup_listener *listener, const struct lookup *lookup)
{
    struct net *net = CONTAINER_OF(listener, struct net, lookup_listener);

    host_names_learn(&net->hosts, lookup);
    lookup_write(&net->lines, lookup, net->report.context->json);
    report_write(&net->report, &net->lines);
}

/* The C library tries this at each lookup of a name, and mostly finds nobody there. */
static bool is_cache_probe(const struct connection *connection)
{
    auto_buffer struct buffer path = {0};

    return connection->error == ENOENT && socket_address_format(&path, &connection->socket.peer) &&
           strcmp(buffer_text(&path), "/var/run/nscd/socket") == 0;
}

/* A datagram socket is often connected only to learn a route. */
static bool is_worth_telling(const struct connection *connection)
{
    if (connection->role == SOCKET_LISTENER || connection->role == SOCKET_UNUSED)
        return connection->role == SOCKET_LISTENER;
    if (connection->role == SOCKET_OLDER ||
        (connection->is_datagram && connection->socket.local.storage.ss_family != AF_UNIX))
        return connection->sent + connection->received > 0;
    return !is_cache_probe(connection);
}

void net_tell(struct net *net, const struct connection *connection)
{
    struct net_listener *listener = *net->settings->listener;

    if (!is_worth_telling(connection))
        return;
    if (listener && connection->role != SOCKET_LISTENER)
        listener->ended(listener, connection);
    if (net->settings->prints && !connection->is_dns) {
        connection_write(&net->lines, connection, net->report.context->json);
        report_write(&net->report, &net->lines);
    }
}

void socket_conclude(struct net *net, struct open_file *file, nanoseconds time)
{
    struct tracked_socket *tracked = NOTE(&net->report.observer, file);

    if (!tracked)
        return;

    struct connection *connection = &tracked->connection;
    lookups_fail(&tracked->lookups, time, connection->error);
    if (tracked->has_failed)
        connection->state = CONNECTION_FAILED;
    else
        connection->ended = time;
    connection->sent = file->bytes_written - tracked->written_before;
    connection->received = file->bytes_read - tracked->read_before;
    if (connection->role != SOCKET_LISTENER)
        net_tell(net, connection);
    lookups_free(&tracked->lookups);
    free(connection->host);
    free(tracked);
    NOTE(&net->report.observer, file) = NULL;
}

struct tracked_socket *socket_track(struct net *net, struct model_thread *thread,
                                    struct open_file *file, enum socket_role role, nanoseconds time)
{
    struct net_listener *listener = *net->settings->listener;

    socket_conclude(net, file, time);

    struct tracked_socket *tracked = NOTE(&net->report.observer, file) = NEW(struct tracked_socket);
    struct connection *connection = &tracked->connection;
    *connection =
        (struct connection){.role = role,
                            .state = CONNECTION_MADE,
                            .was_open = file->was_open,
                            .pid = thread->process->pid,
                            .tag = listener ? listener->tag(listener, thread->process) : 0,
                            .began = time,
                            .connect_time = UNKNOWN_TIME};
    memcpy(connection->comm, thread->process->name, sizeof connection->comm);
    if (file->socket)
        connection->socket = *file->socket;
    connection->is_datagram =
        connection->socket.type == SOCK_DGRAM || connection->socket.type == SOCK_RAW;
    if (is_one_of(connection->socket.protocol_name, "NETLINK PACKET ALG"))
        connection->role = SOCKET_UNUSED;
    tracked->lookups = (struct lookups){&net->lookup_listener, connection};
    tracked->written_before = file->bytes_written;
    tracked->read_before = file->bytes_read;
    return tracked;
}

void connection_name_peer(struct net *net, struct connection *connection,
                          const struct socket_address *peer)
{
    const char *host = host_names_find(&net->hosts, peer);

    connection->socket.peer = *peer;
    connection->host = host ? xstrdup(host) : NULL;
}

void connection_succeed(struct connection *connection, nanoseconds connect_time)
{
    connection->state = CONNECTION_MADE;
    connection->connect_time = connection->is_datagram ? UNKNOWN_TIME : connect_time;
}

void socket_fail(struct net *net, struct open_file *file, nanoseconds time, int error)
{
    struct tracked_socket *tracked = NOTE(&net->report.observer, file);

    tracked->connection.state = CONNECTION_FAILED;
    tracked->connection.error = error;
    socket_conclude(net, file, time);
}

void socket_check_handshake(struct tracked_socket *tracked, struct model_thread *thread, int fd,
                            nanoseconds time)
{
    struct connection *connection = tracked ? &tracked->connection : NULL;
    struct handshake handshake;

    if (!connection || connection->state != CONNECTION_PENDING || tracked->has_failed ||
        !source_typed_fact(thread->source, FACT_FD_HANDSHAKE, fact_key(0, fd), &handshake,
                           sizeof handshake))
        return;

    nanoseconds at_most = time - connection->began;
    if (handshake.state == HANDSHAKE_FAILED) {
        tracked->has_failed = true;
        connection->ended = time;
    } else if (handshake.state == HANDSHAKE_DONE) {
        connection_succeed(
            connection,
            MIN(handshake.round_trip ?: MAX(handshake.ended - connection->began, 0), at_most));
    }
}

void socket_note_error(struct net *net, struct open_file *file, nanoseconds time, int error)
{
    struct tracked_socket *tracked = NOTE(&net->report.observer, file);
    struct connection *connection = &tracked->connection;

    if (connection->state == CONNECTION_PENDING) {
        socket_fail(net, file, time, error);
        return;
    }
    connection->error = connection->error ?: error;
    lookups_fail(&tracked->lookups, time, error);
}
