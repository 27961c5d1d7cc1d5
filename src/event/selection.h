/* Which calls the user wants to see. */
#ifndef EVENT_SELECTION_H
#define EVENT_SELECTION_H

#include "event/call.h"

enum { MAX_SYSCALLS = 1024 };

struct syscall_set {
    bool described[MAX_ABIS][MAX_SYSCALLS]; /* by the index of a description */
    bool unknown;                           /* every number that has none */
};

/* desc may be NULL. */
static inline bool syscall_set_has(const struct syscall_set *set, const struct abi *abi,
                                   const struct call_desc *desc)
{
    return desc ? set->described[abi->index][desc->index] : set->unknown;
}

bool syscall_set_is_full(const struct syscall_set *set);

/* By how a call ended. A call with no result is neither. */
enum outcome_filter { OUTCOME_ANY, OUTCOME_SUCCESSFUL, OUTCOME_FAILED };

static inline bool outcome_matches(enum outcome_filter filter, const struct call *call, bool failed)
{
    return filter == OUTCOME_ANY ||
           (call->state == CALL_RETURNED && failed == (filter == OUTCOME_FAILED));
}

#endif
