/* The snapshot of a process that is alive. */
#ifndef INSPECT_LIVE_H
#define INSPECT_LIVE_H

#include "inspect/snapshot.h"

/* For the tracing thread, while the process is at rest. The threads that it has stopped give their
 * registers, and the others what /proc shows. Memory is read when it is asked for, whatever its
 * protection. NULL if the process is gone, or has no memory that we may read. */
struct snapshot *live_snapshot(pid_t pid);

/* The same by way of one thread, for when the others may be dying. */
struct snapshot *live_snapshot_through(pid_t pid, pid_t tid);

/* The same with no mappings and no memory, for a process whose memory it would block us to read. */
struct snapshot *live_snapshot_of_threads(pid_t pid);

/* Copies some memory now, so that later reads find it as it was. */
void live_snapshot_keep(struct snapshot *snapshot, remote_addr address, size_t size);

#endif
