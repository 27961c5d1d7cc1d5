/* Finds what a mistyped name was meant to be. */
#ifndef BASE_SPELLING_H
#define BASE_SPELLING_H

#include "base/error.h"

struct spelling {
    const char *typed;
    const char *nearest; /* NULL until a candidate is close enough to suggest */
    size_t distance;
};

void spelling_consider(struct spelling *spelling, const char *candidate);

/* "unknown WHAT 'PREFIXtyped'", with the nearest candidate if there is one. */
struct error *spelling_error(const struct spelling *spelling, const char *what, const char *prefix);

#endif
