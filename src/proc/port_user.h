/* Who has a port. */
#ifndef PROC_PORT_USER_H
#define PROC_PORT_USER_H

#include "event/facts.h"

/* In a thread's network namespace. Returns false if no socket has it. */
bool port_user_find(pid_t tid, int protocol, unsigned port, struct port_user *user) MUST_CHECK;

#endif
