/* Which calls the user wants to see. */
#ifndef EVENT_SELECTION_H
#define EVENT_SELECTION_H

#include "base/vector.h"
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
bool syscall_set_is_empty(const struct syscall_set *set);
void syscall_set_add(struct syscall_set *set, const struct syscall_set *more);

/* Leaves only the syscalls that are in one of these classes. */
void syscall_set_keep_classes(struct syscall_set *set, uint32_t classes);

/* Of descriptors or signals. A zeroed set is empty. */
struct number_set {
    VECTOR(int) listed;
    bool inverted;
};

bool number_set_has(const struct number_set *set, int number);

static inline bool number_set_is_empty(const struct number_set *set)
{
    return set->listed.count == 0 && !set->inverted;
}

/* How a call ended. Sets of these are masks. */
enum call_status {
    STATUS_SUCCESSFUL = 1 << 0,
    STATUS_FAILED = 1 << 1,
    STATUS_UNFINISHED = 1 << 2,
    STATUS_UNAVAILABLE = 1 << 3, /* strace's, for a result that it could not read: never ours */
    STATUS_DETACHED = 1 << 4,
    STATUS_ANY = (1 << 5) - 1,
};

static inline enum call_status call_status(const struct call *call, bool failed)
{
    if (call->state == CALL_RETURNED)
        return failed ? STATUS_FAILED : STATUS_SUCCESSFUL;
    return call->state == CALL_DETACHED ? STATUS_DETACHED : STATUS_UNFINISHED;
}

#endif
