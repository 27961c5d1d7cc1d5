/* Who points to an address, and who points to those. Each step takes one pass over the memory. */
#ifndef INSPECT_MEMORY_REFERRERS_H
#define INSPECT_MEMORY_REFERRERS_H

#include "base/arena.h"
#include "inspect/memory/places.h"

enum { MAX_REFERENCES = 100000, MAX_REFERRER_DEPTH = 1000 };

struct referrer_query {
    remote_addr target;
    unsigned depth; /* from 1 */
    bool has_offset;
    uint64_t offset; /* of the pointer, in the objects that are wanted */
    bool (*is_cancelled)(void);
};

struct reference {
    struct place place; /* where the pointer is */
    uint64_t value;
    struct holder *holder; /* what that is part of, if it was followed; else NULL */
};

struct guess {
    remote_addr start; /* 0 until there is one */
    size_t count;
    remote_addr referrers[4]; /* the first that point there, other than globals and threads */
};

/* A heap block or an object whose referrers have been sought. */
struct holder {
    struct extent extent; /* a pointer to here counts */

    /* Its start is unknown, so it is taken to be the nearest address before the pointer in it that
     * something points to. */
    bool is_guess;
    struct guess guess;

    /* The next step: on the shortest way to a global, or else to a thread, or else any. Its place
     * is PLACE_UNMAPPED if there is none. */
    struct reference next;
    unsigned level, rank;
};

struct referrers {
    VECTOR(struct reference) direct; /* live ones first, by address, and then registers */
    uint64_t count;                  /* which is more than those, past the limit */
    bool is_incomplete;              /* further steps came to the limit */
    struct arena holders;
};

/* Fails if it is cancelled. Free them either way. */
bool referrers_find(struct referrers *referrers, struct places *places,
                    const struct referrer_query *query) MUST_CHECK;
void referrers_free(struct referrers *referrers);

/* The reference to this one's holder, or NULL. */
static inline const struct reference *reference_next(const struct reference *reference)
{
    const struct holder *holder = reference->holder;

    return holder && holder->next.place.kind != PLACE_UNMAPPED ? &holder->next : NULL;
}

#endif
