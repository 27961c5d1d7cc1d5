/* Connections that were refused, and addresses that could not be had.
 *
 * A socket's note is set while it is connecting in the background. The outcome then comes from
 * SO_ERROR, or from the first transfer. */
#include "report/why/inquiry.h"
#include "report/wording.h"
#include "report/wording_socket.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>

static bool is_tcp(const struct open_file *file)
{
    return file && file->socket && file->socket->protocol == IPPROTO_TCP;
}

static bool is_loopback(const struct socket_address *address)
{
    const struct sockaddr_in *v4 = (const struct sockaddr_in *)&address->storage;
    const struct sockaddr_in6 *v6 = (const struct sockaddr_in6 *)&address->storage;

    return v4->sin_family == AF_INET ? ntohl(v4->sin_addr.s_addr) >> 24 == IN_LOOPBACKNET
                                     : IN6_IS_ADDR_LOOPBACK(&v6->sin6_addr);
}

static bool find_port_user(const struct model_call *call, const struct open_file *file,
                           const struct socket_address *address, struct port_user *user)
{
    return file && file->socket && socket_address_port(address) != 0 &&
           source_typed_fact(call->thread->source, FACT_PORT_USER,
                             port_key(file->socket->protocol, socket_address_port(address)), user,
                             sizeof *user);
}

static void add_port_user(struct buffer *cause, const struct port_user *user)
{
    if (user->pid != 0)
        buffer_add_format(cause, "%s (pid %d)", user->name, user->pid);
    else
        buffer_add(cause, "a process that cannot be seen from here");
    buffer_add(cause, user->listens ? " listens on " : " has a connection from ");
    socket_address_format(cause, &user->address);
}

static void explain_connect(struct buffer *cause, const struct model_call *call,
                            const struct open_file *file, const struct socket_address *address,
                            int error)
{
    struct port_user user;

    if (error == ECONNREFUSED && socket_address_port(address) != 0 && !is_loopback(address)) {
        buffer_add(cause, "nothing listens there, or a firewall rejects it");
    } else if (error == ECONNREFUSED) {
        buffer_add(cause, "nothing listens there");
        if (find_port_user(call, file, address, &user) && user.listens) {
            buffer_add(cause, "; ");
            add_port_user(cause, &user);
        }
    } else if (error == EINPROGRESS) {
        buffer_add_format(cause, "no answer had come when it gave up, after %s",
                          phrase_duration(call->call->began - file->opened).text);
    } else {
        buffer_add(cause, error == ETIMEDOUT ? "no answer: the host is down, or a firewall drops it"
                          : error == ENETUNREACH  ? "no route leads to that network"
                          : error == EHOSTUNREACH ? "the host does not answer on its network"
                          : error == EADDRNOTAVAIL
                              ? "no local address and port is free to connect from"
                              : strerror(error));
    }
}

static void explain_bind(struct buffer *cause, const struct model_call *call,
                         const struct open_file *file, const struct socket_address *address,
                         int error)
{
    struct port_user user;

    if (error == EADDRINUSE && find_port_user(call, file, address, &user)) {
        if (user.is_closed)
            buffer_add(cause,
                       "a closed connection lingers on that port; SO_REUSEADDR would allow it");
        else
            add_port_user(cause, &user);
    } else if (error == EADDRINUSE) {
        buffer_add(cause, "another socket is bound to it");
    } else if (error == EACCES && socket_address_port(address) != 0 &&
               socket_address_port(address) < IPPORT_RESERVED) {
        buffer_add(cause, "a port below 1024 needs root, or CAP_NET_BIND_SERVICE");
    } else {
        buffer_add(cause,
                   error == EADDRNOTAVAIL ? "no interface has that address" : strerror(error));
    }
}

/* A client tries each address of a host, so the name is the port, and any host that answers on it
 * ends the search. A datagram socket's connect reaches nobody, and only probes for a route. */
static void note_outcome(struct inquiry *inquiry, const struct model_call *call, const char *verb,
                         const struct open_file *file, const struct socket_address *address,
                         int error)
{
    auto_buffer struct buffer place = {0}, cause = {0};
    bool binds = strcmp(verb, "bind") == 0;
    bool only_probes = !binds && socket_address_port(address) != 0 && !is_tcp(file) &&
                       strcmp(call->call->name, "connect") == 0;

    if ((only_probes && error == 0) || (error == 0 && inquiry->failures.list.count == 0) ||
        !socket_address_format(&place, address))
        return;

    auto_free char *name = xasprintf("%s %u", verb, socket_address_port(address));
    struct deed deed = deed_of(call, name, buffer_text(&place));
    deed.error = error;
    if (error == 0)
        failures_resolve(&inquiry->failures, &deed);
    if (error == 0 || failures_repeat(&inquiry->failures, &deed))
        return;
    (binds ? explain_bind : explain_connect)(&cause, call, file, address, error);

    struct failure *failure =
        failures_add(&inquiry->failures, &deed, verb, deed.place, buffer_text(&cause));
    failure->is_search = socket_address_port(address) != 0;
    if (only_probes)
        failure->gravity = GRAVITY_PROBE;
    else if (error == EINPROGRESS ||
             deed.place[0] == '@') /* an abstract name comes before a path */
        failure->gravity = GRAVITY_SUSPECT;
}

/* Returns false unless the address is a path. */
static bool inquire_of_socket_file(struct inquiry *inquiry, const struct model_call *call,
                                   unsigned intent)
{
    const struct socket_address *address = &call->address;
    auto_buffer struct buffer path = {0};

    if (address->storage.ss_family != AF_UNIX || !socket_address_format(&path, address) ||
        ((const char *)&address->storage)[sizeof(sa_family_t)] == '\0')
        return false;
    inquire_of_path(inquiry, call, call->call->name,
                    (struct path_argument){buffer_text(&path), AT_FDCWD}, intent);
    return true;
}

void inquire_of_connect(struct inquiry *inquiry, const struct model_call *call)
{
    struct open_file *file = call->files[0];
    int error = call->call->error == EISCONN ? 0 : call->call->error;
    bool goes_on =
        error == EINPROGRESS || error == EALREADY || error == EINTR || is_restart_error(error);

    if (file)
        NOTE(&inquiry->report.observer, file) = goes_on ? file : NULL;
    if (!goes_on && error != EAGAIN && !inquire_of_socket_file(inquiry, call, INTENT_WRITES))
        note_outcome(inquiry, call, "connect", file, &call->address, error);
}

void inquire_of_bind(struct inquiry *inquiry, const struct model_call *call)
{
    const struct open_file *file = call->files[0];

    if (!inquire_of_socket_file(inquiry, call, INTENT_CREATES | INTENT_KEEPS_LINK))
        note_outcome(inquiry, call, "bind", file, &call->address, call->call->error);
}

static void settle_connect(struct inquiry *inquiry, const struct model_call *call,
                           struct open_file *file, int error)
{
    NOTE(&inquiry->report.observer, file) = NULL;
    if (file->socket)
        note_outcome(inquiry, call, "connect", file, &file->socket->peer, error);
}

/* No error may mean that there is no answer yet, so the socket is still watched. */
void inquire_of_getsockopt(struct inquiry *inquiry, const struct model_call *call)
{
    const uint64_t *registers = call->call->registers;
    struct source *source = call->thread->source;
    struct open_file *file = call->files[0];
    int error;

    if (call->call->error != 0 || (int)registers[1] != SOL_SOCKET ||
        (int)registers[2] != SO_ERROR || !file || !NOTE(&inquiry->report.observer, file) ||
        source->read(source, PHASE_EXIT, registers[3], &error, sizeof error) != sizeof error)
        return;
    settle_connect(inquiry, call, file, error);
    NOTE(&inquiry->report.observer, file) = error == 0 ? file : NULL;
}

/* A client with a timeout of its own just closes the socket. So does one that another address has
 * answered first. */
void inquire_of_close(struct inquiry *inquiry, const struct model_call *call)
{
    struct open_file *file = call->files[0];
    struct handshake handshake;

    if (!file->socket || !source_typed_fact(call->thread->source, FACT_FD_HANDSHAKE,
                                            fact_key(0, (int)call->call->registers[0]), &handshake,
                                            sizeof handshake))
        return;
    if (handshake.state == HANDSHAKE_DONE)
        settle_connect(inquiry, call, file, 0);
    else if (handshake.state == HANDSHAKE_PENDING)
        settle_connect(inquiry, call, file, EINPROGRESS);
}

bool inquire_of_traffic(struct inquiry *inquiry, const struct model_call *call,
                        struct open_file *socket)
{
    int error = call->call->error;
    bool is_unreached = error == ECONNREFUSED || error == EHOSTUNREACH || error == ENETUNREACH;
    bool was_connecting = NOTE(&inquiry->report.observer, socket);
    bool is_answer = error == 0 && call->read_from && !is_tcp(socket);

    if (is_unreached || is_answer || (was_connecting && (error == 0 || error == ETIMEDOUT))) {
        settle_connect(inquiry, call, socket, error);
        return true;
    }
    return error == 0;
}
