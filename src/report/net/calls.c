/* What each syscall means for a socket. */
#include "report/net/sockets.h"
#include "report/wording.h"
#include "report/wording_socket.h"

#include <errno.h>

enum { USUAL_DNS_LIMIT = 4096 };

enum socket_call {
    CALL_OTHER,
    CALL_CONNECT,
    CALL_ACCEPT,
    CALL_BIND,
    CALL_LISTEN,
    CALL_GET_OPTION,
    CALL_SEND,
    CALL_SEND_TO,
    CALL_SEND_MESSAGE,
    CALL_SEND_MESSAGES,
    CALL_EXIT
};

static const struct named_calls socket_calls[] = {
    {"connect", CALL_CONNECT},
    {"accept accept4", CALL_ACCEPT},
    {"bind", CALL_BIND},
    {"listen", CALL_LISTEN},
    {"getsockopt", CALL_GET_OPTION},
    {"write writev send", CALL_SEND},
    {"sendto", CALL_SEND_TO},
    {"sendmsg", CALL_SEND_MESSAGE},
    {"sendmmsg", CALL_SEND_MESSAGES},
    {"exit_group", CALL_EXIT},
    {0},
};

static struct net *net_of(struct observer *observer)
{
    return REPORT_OF(struct net, observer);
}

static void check_handshakes(struct observer *observer, struct model_thread *thread)
{
    map_each(struct descriptor, descriptor, &thread->descriptors->by_number)
        socket_check_handshake(NOTE(observer, descriptor->file), thread, descriptor->number,
                               clock_now());
}

static bool is_under_way(int error)
{
    return error == EINPROGRESS || error == EALREADY || error == EINTR || is_restart_error(error);
}

static void on_connect(struct net *net, const struct model_call *call)
{
    struct open_file *file = call->files[0];
    struct tracked_socket *tracked = NOTE(&net->report.observer, file);
    int error = call->call->error;

    if (call->address.storage.ss_family == AF_UNSPEC) { /* it disconnects, or could not be read */
        if (error == 0)
            socket_conclude(net, file, call->call->began);
        return;
    }

    /* Calling it again is one way to ask how the first went. */
    if (tracked && tracked->connection.state == CONNECTION_MADE &&
        tracked->connection.role != SOCKET_UNUSED && !tracked->connection.is_datagram)
        return;
    if (!tracked || tracked->connection.state != CONNECTION_PENDING) {
        tracked = socket_track(net, call->thread, file, SOCKET_CLIENT, call->call->began);
        tracked->connection.state = CONNECTION_PENDING;
        connection_name_peer(net, &tracked->connection, &call->address);
    }
    if (call->call->state != CALL_RETURNED || is_under_way(error))
        return;
    if (error != 0 && error != EISCONN) {
        socket_fail(net, file, call->call->ended, error);
        return;
    }
    if (!tracked->connection.is_datagram)
        socket_check_handshake(tracked, call->thread, (int)call->call->registers[0],
                               call->call->ended);
    if (tracked->connection.state == CONNECTION_PENDING)
        connection_succeed(&tracked->connection, call->call->ended - tracked->connection.began);
}

/* A datagram socket listens once it has a port of its own choosing. */
static void on_bind_or_listen(struct net *net, const struct model_call *call, bool binds)
{
    struct open_file *file = call->files[0];
    struct tracked_socket *tracked = NOTE(&net->report.observer, file);
    int error = call->call->error;
    bool names_itself =
        socket_address_port(&call->address) != 0 || call->address.storage.ss_family == AF_UNIX;

    if (error == 0 && (binds ? !file->socket || file->socket->type != SOCK_DGRAM || !names_itself
                             : tracked && tracked->connection.role == SOCKET_LISTENER))
        return;
    if (error != 0 && tracked)
        return;
    tracked = socket_track(net, call->thread, file, SOCKET_LISTENER, call->call->began);
    tracked->connection.was_open = false;
    tracked->connection.error = error;
    tracked->connection.state = error ? CONNECTION_FAILED : CONNECTION_MADE;
    if (error && binds)
        tracked->connection.socket.local = call->address;
    net_tell(net, &tracked->connection);
    if (error)
        socket_conclude(net, file, call->call->ended);
}

static bool breaks_connection(int error)
{
    return error == ECONNREFUSED || error == ECONNRESET || error == ECONNABORTED ||
           error == ETIMEDOUT || error == EPIPE || error == EHOSTUNREACH || error == ENETUNREACH;
}

static void on_get_option(struct net *net, const struct model_call *call)
{
    const uint64_t *registers = call->call->registers;
    struct source *source = call->thread->source;
    int error = 0;

    if (call->call->error == 0 && (int)registers[1] == SOL_SOCKET &&
        (int)registers[2] == SO_ERROR && NOTE(&net->report.observer, call->files[0]) &&
        source->read(source, PHASE_EXIT, registers[3], &error, sizeof error) == sizeof error &&
        error != 0)
        socket_note_error(net, call->files[0], call->call->ended, error);
}

/* Where a send goes, if the call says; for several messages, the first. */
static bool read_destination(const struct net *net, const struct model_call *call,
                             struct socket_address *destination)
{
    enum socket_call kind = call_index_get(&net->calls, call->call);
    struct source *source = call->thread->source;
    const uint64_t *registers = call->call->registers;
    size_t word = call->call->abi->word_size;
    uint64_t address = kind == CALL_SEND_TO ? registers[4] : 0;
    uint32_t length = (uint32_t)registers[5];

    if ((kind == CALL_SEND_MESSAGE || kind == CALL_SEND_MESSAGES) &&
        (source->read(source, PHASE_ENTRY, registers[1], &address, word) <= 0 ||
         source->read(source, PHASE_ENTRY, registers[1] + word, &length, sizeof length) <= 0))
        return false;
    *destination = (struct socket_address){.length = MIN(length, sizeof destination->storage)};
    return address != 0 && source->read(source, PHASE_ENTRY, address, &destination->storage,
                                        destination->length) == (ssize_t)destination->length;
}

/* One that was never connected, or was before the trace. A pair of sockets is only a pipe. */
static struct tracked_socket *adopt(struct net *net, const struct model_call *call,
                                    struct open_file *file)
{
    struct socket_address destination;
    bool is_addressed = read_destination(net, call, &destination);

    if (is_addressed && !file->socket) {
        file->socket = NEW(struct socket_details);
        source_typed_fact(call->thread->source, FACT_FD_ADDRESSES,
                          fact_key(0, (int)call->call->registers[0]), file->socket,
                          sizeof *file->socket);
    }

    bool is_named = file->socket && MAX(file->socket->peer.length, file->socket->local.length) >
                                        sizeof(sa_family_t);
    enum socket_role role = is_addressed ? SOCKET_CLIENT : is_named ? SOCKET_OLDER : SOCKET_UNUSED;
    struct tracked_socket *tracked = socket_track(net, call->thread, file, role, call->call->began);
    if (is_addressed)
        connection_name_peer(net, &tracked->connection, &destination);
    tracked->written_before -= file == call->written_to ? call->bytes : 0;
    tracked->read_before -= file == call->read_from ? call->bytes : 0;
    return tracked;
}

/* On any other port than DNS's own, a datagram socket has one chance to show that it is that. */
static void look_for_lookups(struct net *net, struct tracked_socket *tracked,
                             const struct model_call *call, bool sends)
{
    struct connection *connection = &tracked->connection;
    struct socket_address server;

    if (!net->settings->prints || connection->role == SOCKET_UNUSED)
        return;
    if (!sends || !connection->is_datagram || !read_destination(net, call, &server))
        server = connection->socket.peer;
    if (connection->is_dns || socket_address_port(&server) == NS_DEFAULTPORT ||
        (connection->is_datagram && sends && !tracked->has_sent))
        lookups_observe(&tracked->lookups, call, &server);
    tracked->has_sent |= sends;
}

static void on_transfer(struct net *net, const struct model_call *call, struct open_file *file)
{
    if (!file || file->kind != FILE_SOCKET)
        return;

    struct tracked_socket *tracked = NOTE(&net->report.observer, file);
    if (!tracked && call->bytes == 0)
        return;
    tracked = tracked ?: adopt(net, call, file);
    if (breaks_connection(call->call->error))
        socket_note_error(net, file, call->call->ended, call->call->error);
    if (call->bytes == 0)
        return;
    if (tracked->connection.state == CONNECTION_PENDING)
        connection_succeed(&tracked->connection, call->call->ended - tracked->connection.began);
    if (file == call->read_from || call_index_get(&net->calls, call->call) == CALL_SEND_MESSAGES)
        look_for_lookups(net, tracked, call, file == call->written_to);
}

/* What is sent is read as the call begins, since under --fast it is gone by the end. Only of
 * several messages must we wait to see how many went. */
static void on_call_began(struct observer *observer, struct model_call *call)
{
    struct net *net = net_of(observer);
    enum socket_call kind = call_index_get(&net->calls, call->call);
    struct open_file *file = call->files[0];

    net->is_detaching = false;
    if (kind == CALL_EXIT)
        check_handshakes(observer, call->thread);
    if (!file || file->kind != FILE_SOCKET)
        return;
    socket_check_handshake(NOTE(observer, file), call->thread, (int)call->call->registers[0],
                           call->call->began);
    if (kind == CALL_SEND || kind == CALL_SEND_TO || kind == CALL_SEND_MESSAGE)
        look_for_lookups(net, NOTE(observer, file) ?: adopt(net, call, file), call, true);
}

static void on_call_ended(struct observer *observer, struct model_call *call)
{
    struct net *net = net_of(observer);
    enum socket_call kind = call_index_get(&net->calls, call->call);

    on_transfer(net, call, call->read_from);
    on_transfer(net, call, call->written_to);
    if (!call->files[0] || call->files[0]->kind != FILE_SOCKET)
        return;
    if (kind == CALL_CONNECT)
        on_connect(net, call);
    if (call->call->state != CALL_RETURNED)
        return;
    if (kind == CALL_ACCEPT && call->opened)
        socket_track(net, call->thread, call->opened, SOCKET_SERVER, call->call->ended);
    else if (kind == CALL_BIND || kind == CALL_LISTEN)
        on_bind_or_listen(net, call, kind == CALL_BIND);
    else if (kind == CALL_GET_OPTION)
        on_get_option(net, call);
}

static void on_descriptor_opened(struct observer *observer, struct model_thread *thread,
                                 struct descriptor *descriptor, struct model_call *call UNUSED)
{
    struct open_file *file = descriptor->file;

    if (file->was_open && file->socket && file->socket->is_listening && !NOTE(observer, file))
        net_tell(net_of(observer),
                 &socket_track(net_of(observer), thread, file, SOCKET_LISTENER, descriptor->since)
                      ->connection);
}

static void on_thread_ended(struct observer *observer, struct model_thread *thread)
{
    if (thread->process->thread_count == 1 && !thread->process->has_exited)
        check_handshakes(observer, thread);
}

static void on_process_ended(struct observer *observer, struct process *process)
{
    net_of(observer)->is_detaching = !process->has_exited;
}

static void on_file_closed(struct observer *observer, struct open_file *file)
{
    struct tracked_socket *tracked = NOTE(observer, file);

    if (tracked)
        tracked->connection.outlasts = net_of(observer)->is_detaching;
    socket_conclude(net_of(observer), file, file->closed);
}

static void declare(struct report_needs *needs, const void *settings)
{
    if (((const struct net_settings *)settings)->prints) {
        needs->string_limit = MAX(needs->string_limit, USUAL_DNS_LIMIT);
        syscall_set_add_names(&needs->model.live, "readv recvmsg");
    }
    needs->model.sockets = needs->model.transfers = true;
    syscall_set_add_listed(&needs->model.calls, socket_calls);
}

static struct error *start(struct report *report)
{
    struct net *net = net_of(&report->observer);

    net->settings = report->settings;
    net->lookup_listener.ended = net_on_lookup;
    call_index_fill(&net->calls, socket_calls);
    return NULL;
}

static void finish(struct report *report)
{
    host_names_free(&net_of(&report->observer)->hosts);
    buffer_free(&net_of(&report->observer)->lines);
}

const struct report_kind net_report = {
    .size = sizeof(struct net),
    .on = {.process_ended = on_process_ended,
           .thread_ended = on_thread_ended,
           .call_began = on_call_began,
           .call_ended = on_call_ended,
           .descriptor_opened = on_descriptor_opened,
           .file_closed = on_file_closed},
    .declare = declare,
    .start = start,
    .finish = finish,
};
