/* What a thread's sockets are bound and connected to. */
#ifndef PROC_SOCKETS_H
#define PROC_SOCKETS_H

#include "event/event.h"

/* The kernel forgets a Unix socket's peer when that closes, which is when a reader most wants to
 * know it. A zeroed memory is ready. */
struct peer_memory {
    struct {
        uint32_t inode, peer;
    } recent[16];
};

/* These fail for anything but such a socket. With no peers, a Unix socket's is not looked for: the
 * kernel would go through all that there are. */
bool socket_details(const struct thread *thread, int fd, struct peer_memory *peers,
                    struct socket_details *details) MUST_CHECK;
bool socket_netlink_protocol(const struct thread *thread, int fd, int *protocol) MUST_CHECK;
bool socket_handshake(const struct thread *thread, int fd, struct handshake *handshake) MUST_CHECK;

/* The inode of the peer of a thread's Unix socket; 0 if that is closed, or not yet accepted. Given
 * the privilege, this works in another network namespace. Fails if it is not connected. */
bool unix_socket_peer(pid_t tid, uint32_t inode, uint32_t *peer) MUST_CHECK;

#endif
