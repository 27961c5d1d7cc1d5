/* Asks the socket itself, through a borrowed descriptor. That takes the same time however many
 * sockets there are, and works in any network namespace. Failing that, the kernel's tables are
 * read. */
#include "proc/sockets.h"

#include "proc/descriptors.h"
#include "proc/procfs.h"
#include "proc/socket_tables.h"

#include <fcntl.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <linux/tcp.h>
#include <linux/unix_diag.h>
#include <netinet/in.h>
#include <sched.h>
#include <sys/stat.h>
#include <sys/xattr.h>

static bool read_protocol_name(const char *link, struct socket_details *details)
{
    return getxattr(link, "system.sockprotoname", details->protocol_name,
                    sizeof details->protocol_name - 1) > 0;
}

static bool read_option(int socket, int option, int *value)
{
    return getsockopt(socket, SOL_SOCKET, option, value, &(socklen_t){sizeof(int)}) == 0;
}

static void read_addresses(int socket, struct socket_details *details)
{
    struct socket_address *local = &details->local, *peer = &details->peer;

    local->length = sizeof local->storage;
    if (getsockname(socket, (struct sockaddr *)&local->storage, &local->length) != 0)
        local->length = 0;

    /* Unlike getpeername, this answers while a connection is being made, and after it has ended. */
    peer->length = local->length;
    if (getsockopt(socket, SOL_SOCKET, SO_PEERNAME, &peer->storage, &peer->length) != 0)
        peer->length = 0;
}

static int open_diagnostics(void)
{
    return socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);
}

/* Fails if it has none, or is in another network namespace than the kernel's socket. */
static bool ask_for_peer(int kernel, uint32_t inode, uint32_t *peer)
{
    struct {
        struct nlmsghdr header;
        struct unix_diag_req request;
    } question = {
        {.nlmsg_len = sizeof question,
         .nlmsg_type = SOCK_DIAG_BY_FAMILY,
         .nlmsg_flags = NLM_F_REQUEST},
        {.sdiag_family = AF_UNIX,
         .udiag_ino = inode,
         .udiag_show = UDIAG_SHOW_PEER,
         .udiag_cookie = {UINT32_MAX, UINT32_MAX}},
    };
    struct {
        struct nlmsghdr header;
        struct unix_diag_msg message;
        struct nlattr attribute;
        uint32_t peer;
    } answer;

    if (kernel < 0 || send(kernel, &question, sizeof question, 0) < 0 ||
        recv(kernel, &answer, sizeof answer, MSG_DONTWAIT) != sizeof answer)
        return false;
    *peer = answer.peer;
    return answer.header.nlmsg_type == SOCK_DIAG_BY_FAMILY &&
           answer.attribute.nla_type == UNIX_DIAG_PEER;
}

static uint32_t find_peer(struct peer_memory *peers, uint32_t inode)
{
    __auto_type known = &peers->recent[inode % COUNT_OF(peers->recent)];
    auto_close int kernel = open_diagnostics();
    uint32_t peer;

    if (ask_for_peer(kernel, inode, &peer) && peer != 0) {
        known->inode = inode;
        known->peer = peer;
    }
    return known->inode == inode ? known->peer : 0;
}

static bool read_identity(pid_t tid, int fd, struct socket_details *details)
{
    auto_free char *link = descriptor_link(tid, fd);
    struct stat status;

    *details = (struct socket_details){0};
    if (!read_protocol_name(link, details) || stat(link, &status) != 0)
        return false;
    details->inode = status.st_ino;
    return true;
}

bool socket_details(const struct thread *thread, int fd, struct peer_memory *peers,
                    struct socket_details *details)
{
    struct stat borrowed;

    if (!read_identity(thread->tid, fd, details))
        return false;

    /* A thread can have a table of descriptors apart from its process's. */
    auto_close int socket = proc_borrow_fd(thread->pid, fd);
    if (socket >= 0 && fstat(socket, &borrowed) == 0 && borrowed.st_ino == details->inode &&
        read_option(socket, SO_PROTOCOL, &details->protocol)) {
        int listens;
        read_addresses(socket, details);
        read_option(socket, SO_TYPE, &details->type);
        details->is_listening = read_option(socket, SO_ACCEPTCONN, &listens) && listens;
    } else {
        socket_tables_find(thread->tid, details, NULL);
    }
    if (peers && strncmp(details->protocol_name, "UNIX", strlen("UNIX")) == 0)
        details->peer_inode = find_peer(peers, (uint32_t)details->inode);
    return true;
}

/* This is asked at every send and receive, so other sockets are told by name, and not borrowed. */
bool socket_netlink_protocol(const struct thread *thread, int fd, int *protocol)
{
    auto_free char *link = descriptor_link(thread->tid, fd);
    struct socket_details details = {0};

    if (!read_protocol_name(link, &details) || strcmp(details.protocol_name, "NETLINK") != 0)
        return false;

    auto_close int socket = proc_borrow_fd(thread->pid, fd);
    if (socket >= 0)
        return read_option(socket, SO_PROTOCOL, protocol);
    if (!read_identity(thread->tid, fd, &details) ||
        !socket_tables_find(thread->tid, &details, NULL))
        return false;
    *protocol = details.protocol;
    return true;
}

enum { STATE_SYN_SENT = 2, STATE_SYN_RECEIVED = 3, STATE_CLOSED = 7 };

/* The tables have no times, and leave out a connection that has failed or ended. */
static bool find_listed_handshake(pid_t tid, int fd, struct handshake *handshake)
{
    struct socket_details details;
    unsigned state;

    if (!read_identity(tid, fd, &details) || !socket_tables_find(tid, &details, &state) ||
        details.protocol != IPPROTO_TCP || details.peer.length == 0)
        return false;
    *handshake = state == STATE_SYN_SENT || state == STATE_SYN_RECEIVED
                     ? (struct handshake){HANDSHAKE_PENDING}
                     : (struct handshake){HANDSHAKE_DONE, .ended = clock_now()};
    return true;
}

/* SO_ERROR would say why it failed, but reading that takes it away from the program. The kernel
 * counts the SYN as a byte, and until there is data, it takes the connection for the last sent. */
bool socket_handshake(const struct thread *thread, int fd, struct handshake *handshake)
{
    auto_close int socket = proc_borrow_fd(thread->pid, fd);
    struct tcp_info info = {0};

    if (socket < 0)
        return find_listed_handshake(thread->tid, fd, handshake);
    if (getsockopt(socket, IPPROTO_TCP, TCP_INFO, &info, &(socklen_t){sizeof info}) != 0)
        return false;
    if (info.tcpi_state == STATE_SYN_SENT || info.tcpi_state == STATE_SYN_RECEIVED)
        *handshake = (struct handshake){HANDSHAKE_PENDING};
    else if (info.tcpi_state == STATE_CLOSED && info.tcpi_bytes_acked == 0)
        *handshake = (struct handshake){HANDSHAKE_FAILED};
    else
        *handshake = (struct handshake){
            HANDSHAKE_DONE, info.tcpi_total_retrans == 0 ? info.tcpi_rtt * MICROSECOND : 0,
            clock_now() - info.tcpi_last_data_sent * MILLISECOND};
    return true;
}

/* A socket stays in the namespace that it was made in, so the visit is brief. */
static int open_diagnostics_beside(pid_t tid)
{
    auto_free char *path = proc_path(tid, "ns/net");
    auto_close int theirs = open(path, O_RDONLY | O_CLOEXEC);
    auto_close int ours = open("/proc/thread-self/ns/net", O_RDONLY | O_CLOEXEC);

    /* With no right to come back, we must not go. */
    if (setns(ours, CLONE_NEWNET) != 0 || setns(theirs, CLONE_NEWNET) != 0)
        return -1;

    int kernel = open_diagnostics();
    setns(ours, CLONE_NEWNET);
    return kernel;
}

bool unix_socket_peer(pid_t tid, uint32_t inode, uint32_t *peer)
{
    auto_close int here = open_diagnostics();

    if (ask_for_peer(here, inode, peer))
        return true;

    auto_close int there = open_diagnostics_beside(tid);
    return ask_for_peer(there, inode, peer);
}
