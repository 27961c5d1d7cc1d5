/* The call stacks of a snapshot's threads. */
#ifndef INSPECT_STACKS_H
#define INSPECT_STACKS_H

#include "inspect/snapshot.h"
#include "stack/unwinder.h"

/* For the caller to free. It has no frames if the thread's place is unknown. */
struct stack *snapshot_stack(struct unwinder *unwinder, struct snapshot *snapshot,
                             const struct snapshot_thread *thread);

#endif
