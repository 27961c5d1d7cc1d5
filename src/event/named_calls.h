/* Picks out syscalls by name, in every ABI that has them. */
#ifndef EVENT_NAMED_CALLS_H
#define EVENT_NAMED_CALLS_H

#include "base/text.h"
#include "event/selection.h"

/* The names have spaces between them. */
void syscall_set_add_names(struct syscall_set *set, const char *names);

static inline bool call_is_one_of(const struct call *call, const char *names)
{
    return is_one_of(call->name, names);
}

/* A list of these ends with one that has no names. */
struct named_calls {
    const char *names;
    uint16_t value;
};

void syscall_set_add_listed(struct syscall_set *set, const struct named_calls *list);

/* The same list, for looking calls up. */
struct call_index {
    uint16_t values[MAX_ABIS][MAX_SYSCALLS];
};

void call_index_fill(struct call_index *index, const struct named_calls *list);

/* 0 for a call that is not listed. */
static inline unsigned call_index_get(const struct call_index *index, const struct call *call)
{
    return call->desc && !call->library ? index->values[call->abi->index][call->desc->index] : 0;
}

#endif
