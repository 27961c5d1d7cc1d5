/* What a thread is doing, as far as /proc shows it without a stop. */
#ifndef PROC_ACTIVITY_H
#define PROC_ACTIVITY_H

#include "event/call.h"
#include "event/facts.h"

/* Where a thread that is not running entered the kernel. */
struct proc_syscall {
    int64_t number; /* negative if by a fault or an interrupt */
    uint64_t arguments[SYSCALL_ARGUMENTS];
    remote_addr stack_pointer, pc;
};

/* Fails if it is running, or we may not trace it. */
bool proc_read_syscall(pid_t tid, struct proc_syscall *syscall) MUST_CHECK;

struct proc_activity {
    char state;
    uint64_t sleeps; /* how often it has given up the CPU of its own accord */
    nanoseconds user_time, system_time;
};

bool proc_read_activity(pid_t tid, struct proc_activity *activity) MUST_CHECK;

/* Fails, leaving zeros, where the kernel does not say. */
bool proc_read_scheduling(pid_t tid, struct scheduling *scheduling) MUST_CHECK;

/* The ABI of its program; NULL if it has no memory, we may not trace it, or nothing describes it.
 */
const struct abi *proc_abi(pid_t tid);

#endif
