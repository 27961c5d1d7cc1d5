/* Carries ids between pid namespaces. Three can differ: a traced thread's, ours, and the one that
 * /proc was mounted for, as under `unshare --pid --fork`. Each function returns 0 for an id that
 * has no counterpart. */
#ifndef PROC_PIDS_H
#define PROC_PIDS_H

#include "base/base.h"

enum id_kind { ID_OF_TASK, ID_OF_GROUP, ID_OF_SESSION };

/* A task's id in /proc from ours, and the reverse. */
pid_t pid_to_listed(pid_t tid);
pid_t pid_from_listed(pid_t listed);

/* Whether a thread is in our namespace. That never changes. */
bool pid_namespace_is_ours(pid_t tid);

/* The id that a thread has in its own namespace. */
pid_t pid_innermost(pid_t tid);

/* Our id for one that a thread uses. */
pid_t pid_from_thread(pid_t tid, enum id_kind kind, pid_t id);

/* The same, with no search where the thread is in our namespace. */
static inline pid_t pid_as_ours(pid_t tid, enum id_kind kind, pid_t id)
{
    return pid_namespace_is_ours(tid) ? id : pid_from_thread(tid, kind, id);
}

#endif
