/* Pipes and sockets: how full they are, and who has the other end. */
#include "inspect/hang/explain.h"

#include "base/text.h"
#include "event/named_calls.h"
#include "proc/descriptors.h"
#include "proc/procfs.h"
#include "proc/sockets.h"
#include "report/wording.h"
#include "report/wording_socket.h"

#include <fcntl.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/ioctl.h>

struct probe {
    const struct inquiry *inquiry;
    struct channel *channel;
    struct statx file;
    int borrowed; /* -1 where we may not */
};

static int64_t bytes_to_read(int file)
{
    int count;

    return ioctl(file, FIONREAD, &count) == 0 ? count : UNKNOWN_AMOUNT;
}

static bool is_pipe_or_socket(const struct statx *file)
{
    return S_ISFIFO(file->stx_mode) || S_ISSOCK(file->stx_mode);
}

static unsigned open_flags(const char *info)
{
    return (unsigned)file_number(info, "flags", 8);
}

/* A process is named once, however many descriptors it has. */
static void add_holder(struct channel *channel, const struct holder *holder)
{
    if (channel->holders.count == 0 || vector_last(&channel->holders)->pid != holder->pid)
        vector_push(&channel->holders, party_of_holder(holder));
}

static void examine_pipe(const struct probe *probe)
{
    struct channel *channel = probe->channel;
    holder_list holders = census_holders(&probe->inquiry->surroundings->census, &probe->file);
    auto_buffer struct buffer info = {0};
    unsigned access =
        open_flags(descriptor_info(probe->inquiry->tid, channel->fd, &info)) & O_ACCMODE;
    unsigned own_side = access != O_RDWR ? access : channel->for_reading ? O_RDONLY : O_WRONLY;

    /* A server holds both ends of its FIFO, and waits for whoever opens it next. */
    channel->kind = CHANNEL_PIPE;
    channel->is_open = channel->name[0] == '/' && own_side == O_RDONLY && access == O_RDWR;
    channel->unread = bytes_to_read(probe->borrowed);
    vector_each(holder, &holders) {
        unsigned flags = open_flags(holder->info);
        if ((flags & O_ACCMODE) == own_side || (flags & O_PATH))
            continue;
        add_holder(channel, holder);

        /* That is how a signal handler wakes its own process. */
        channel->is_open |=
            holder->pid == probe->inquiry->pid && own_side == O_RDONLY && (flags & O_NONBLOCK);
    }
    vector_free(&holders);
}

static void add_holders_of_socket(const struct probe *probe, uint64_t inode)
{
    struct statx peer = probe->file;

    peer.stx_ino = inode;

    holder_list holders = census_holders(&probe->inquiry->surroundings->census, &peer);
    vector_each(holder, &holders)
        add_holder(probe->channel, holder);
    vector_free(&holders);
}

static char *address_text(struct socket_address address)
{
    auto_buffer struct buffer text = {0};

    return socket_address_format(&text, &address) ? xstrdup(buffer_text(&text)) : NULL;
}

static void examine_tcp(const struct probe *probe, const tcp_table *table,
                        const struct tcp_socket *socket)
{
    struct channel *channel = probe->channel;

    channel->kind = CHANNEL_TCP;
    channel->state = tcp_state_name(socket->state);
    channel->is_listening = socket->state == TCP_LISTEN;
    channel->local = address_text(tcp_end_address(socket->local));
    channel->unread = socket->unread;
    if (channel->is_listening)
        return;
    channel->peer = address_text(tcp_end_address(socket->peer));
    channel->unsent = socket->unsent;

    const struct tcp_socket *other = tcp_table_other_end(table, socket);
    if (!other)
        return;
    channel->unread_by_peer = other->unread;
    channel->is_unaccepted = other->inode == 0 && other->state == TCP_ESTABLISHED;
    other = channel->is_unaccepted ? tcp_table_listener(table, other->local) : other;
    if (other && other->inode != 0)
        add_holders_of_socket(probe, other->inode);
    channel->is_open = false;
}

static void examine_unix(const struct probe *probe)
{
    struct channel *channel = probe->channel;
    struct ucred listener;
    int listens = 0;
    uint32_t peer;

    channel->kind = CHANNEL_UNIX;
    getsockopt(probe->borrowed, SOL_SOCKET, SO_ACCEPTCONN, &listens, &(socklen_t){sizeof listens});
    channel->is_listening = listens;
    channel->unread = bytes_to_read(probe->borrowed);
    if (!unix_socket_peer(probe->inquiry->tid, (uint32_t)probe->file.stx_ino, &peer))
        return;
    if (peer != 0) {
        add_holders_of_socket(probe, peer);
        auto_close int other =
            channel->holders.count > 0
                ? proc_borrow_fd(channel->holders.items->pid, channel->holders.items->fd)
                : -1;
        channel->unread_by_peer = bytes_to_read(other);
        channel->is_open = false;
        return;
    }

    /* The process that began to listen may have handed that on. */
    struct pollfd closed = {probe->borrowed, POLLRDHUP};
    channel->is_unaccepted = probe->borrowed >= 0 && channel->peer && poll(&closed, 1, 0) == 0;
    if (channel->is_unaccepted &&
        getsockopt(probe->borrowed, SOL_SOCKET, SO_PEERCRED, &listener,
                   &(socklen_t){sizeof listener}) == 0 &&
        listener.pid > 0 && proc_live_thread(listener.pid))
        vector_push(&channel->holders, party_of_process(listener.pid));
}

static void examine_socket(const struct probe *probe)
{
    const struct inquiry *inquiry = probe->inquiry;
    struct channel *channel = probe->channel;
    struct socket_details details;

    if (!socket_details(&(struct thread){.tid = inquiry->tid, .pid = inquiry->pid}, channel->fd,
                        &(struct peer_memory){0}, &details))
        return;
    free(channel->name);
    channel->name = xstrdup(details.protocol_name);

    bool is_tcp = starts_with(channel->name, "TCP");
    const tcp_table *table =
        is_tcp ? tcp_table_of(&inquiry->surroundings->tcp, inquiry->tid) : NULL;
    const struct tcp_socket *socket = table ? tcp_table_find(table, details.inode) : NULL;
    if (socket) {
        examine_tcp(probe, table, socket);
        return;
    }
    channel->local = address_text(details.local);
    /* A Unix socket's peer may have a longer address than its own. */
    details.peer.length = sizeof details.peer.storage;
    if (getpeername(probe->borrowed, (struct sockaddr *)&details.peer.storage,
                    &details.peer.length) == 0)
        channel->peer = address_text(details.peer);
    if (starts_with(channel->name, "UNIX"))
        examine_unix(probe);
}

static void examine(const struct inquiry *inquiry, struct channel *channel)
{
    struct probe probe = {inquiry, channel};
    auto_buffer struct buffer path = {0};

    if (!descriptor_path(inquiry->tid, channel->fd, &path))
        return;
    channel->name = xstrdup(buffer_text(&path));
    if (descriptor_status(inquiry->tid, channel->fd, &probe.file) && S_ISREG(probe.file.stx_mode) &&
        channel->name[0] == '/')
        channel->kind = CHANNEL_FILE;
    if (!is_pipe_or_socket(&probe.file))
        return;

    /* Opening a pipe anew would count as one more reader or writer. */
    auto_close int borrowed = probe.borrowed = proc_borrow_fd(inquiry->pid, channel->fd);
    if (S_ISFIFO(probe.file.stx_mode))
        examine_pipe(&probe);
    else
        examine_socket(&probe);
    if (channel->for_writing && !channel->is_listening && !(channel->state && channel->unsent <= 0))
        channel->is_full = borrowed < 0 ? inquiry->wait->kind == WAIT_WRITE
                                        : poll(&(struct pollfd){borrowed, POLLOUT}, 1, 0) == 0;
    channel->is_open |= channel->holders.count == 0;
}

static bool has_party(const struct wait *wait, pid_t pid)
{
    vector_each(party, &wait->parties)
        if (party->pid == pid)
            return true;
    return false;
}

bool explain_channel(const struct inquiry *inquiry, int fd, bool for_reading, bool for_writing)
{
    struct channel channel = {.fd = fd,
                              .for_reading = for_reading,
                              .for_writing = for_writing,
                              .unread = UNKNOWN_AMOUNT,
                              .unsent = UNKNOWN_AMOUNT,
                              .unread_by_peer = UNKNOWN_AMOUNT,
                              .is_open = true};

    if (inquiry->is_live)
        examine(inquiry, &channel);
    vector_each(holder, &channel.holders)
        if (inquiry->wait->channels.count == 0 || !has_party(inquiry->wait, holder->pid))
            vector_push(&inquiry->wait->parties, *holder);
    vector_push(&inquiry->wait->channels, channel);
    return channel.is_open;
}

static bool has_timeout(const struct inquiry *inquiry, int fd, int option)
{
    const struct channel *channel = vector_last(&inquiry->wait->channels);
    auto_close int socket = channel->kind == CHANNEL_UNIX || channel->kind == CHANNEL_TCP
                                ? proc_borrow_fd(inquiry->pid, fd)
                                : -1;
    struct timeval timeout;

    return getsockopt(socket, SOL_SOCKET, option, &timeout, &(socklen_t){sizeof timeout}) == 0 &&
           (timeout.tv_sec != 0 || timeout.tv_usec != 0);
}

/* A splice waits at either of its ends. To close a borrowed file would ask its server to flush. */
static bool is_splice_reading(const struct inquiry *inquiry)
{
    int fd = (int)inquiry->call->registers[0];
    struct statx file;
    bool is_stream =
        inquiry->is_live && descriptor_status(inquiry->tid, fd, &file) && is_pipe_or_socket(&file);
    auto_close int input = is_stream ? proc_borrow_fd(inquiry->pid, fd) : -1;

    return bytes_to_read(input) == 0;
}

bool explain_transfer(const struct inquiry *inquiry)
{
    const struct call *call = inquiry->call;
    struct wait *wait = inquiry->wait;
    int fd = (int)call->registers[0];

    if (call_is_one_of(call, "splice tee")) {
        wait->kind = is_splice_reading(inquiry) ? WAIT_READ : WAIT_WRITE;
        if (wait->kind == WAIT_WRITE)
            fd = (int)call->registers[call_is_one_of(call, "tee") ? 1 : 2];
    } else if (call_is_one_of(
                   call, "read readv preadv2 recv recvfrom recvmsg recvmmsg recvmmsg_time64")) {
        wait->kind = WAIT_READ;
    } else if (call_is_one_of(
                   call,
                   "write writev pwritev2 send sendto sendmsg sendmmsg sendfile sendfile64")) {
        wait->kind = WAIT_WRITE;
    } else if (call_is_one_of(call, "accept accept4")) {
        wait->kind = WAIT_ACCEPT;
    } else if (call_is_one_of(call, "connect")) {
        wait->kind = WAIT_CONNECT;
    } else {
        return false;
    }

    bool sends = wait->kind == WAIT_WRITE || wait->kind == WAIT_CONNECT;
    wait->is_open = explain_channel(inquiry, fd, !sends, wait->kind == WAIT_WRITE);
    wait->has_timeout = has_timeout(inquiry, fd, sends ? SO_SNDTIMEO : SO_RCVTIMEO);
    return true;
}
