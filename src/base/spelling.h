/* Finds what a mistyped name was meant to be. */
#ifndef BASE_SPELLING_H
#define BASE_SPELLING_H

#include "base/error.h"

struct spelling {
    const char *typed;
    const char *nearest; /* NULL until a candidate is close enough to suggest */
    size_t distance;
};

/* The candidate ends at a space, if it has one. */
void spelling_consider(struct spelling *spelling, const char *candidate);

/* Adds the nearest candidate to the error, if there is one. */
struct error *spelling_suggest(const struct spelling *spelling, struct error *error,
                               const char *prefix) MUST_CHECK;

#endif
