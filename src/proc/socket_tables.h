/* What /proc/PID/net lists of a socket, for when it cannot be borrowed and asked. Each look takes
 * time in proportion to the number of sockets. */
#ifndef PROC_SOCKET_TABLES_H
#define PROC_SOCKET_TABLES_H

#include "event/facts.h"

/* Fills in details that have a protocol's name and an inode, and *tcp_state unless that is NULL.
 * Fails if the socket is not listed, as one that is not bound may not be. */
bool socket_tables_find(pid_t tid, struct socket_details *details, unsigned *tcp_state);

#endif
