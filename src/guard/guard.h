/* Checks the heaps of launched programs, by giving each an allocator with guard pages. */
#ifndef GUARD_GUARD_H
#define GUARD_GUARD_H

#include "engine/engine.h"
#include "event/heap_error.h"
#include "stack/unwinder.h"

struct guard_options {
    uint64_t sample; /* mean bytes from one guarded block to the next; 0 for all */
    struct unwinder *unwinder;

    /* A repeat of an earlier error may come with no more than what its hash needs. */
    void (*found)(void *context, const struct heap_error *error);
    void *context;
};

/* On this CPU. If not, nothing else here may be used. */
extern const bool guard_is_available;

struct extension *guard_new(const struct guard_options *options);

/* Whether any program was given the allocator. */
bool guard_has_checked(const struct extension *extension);
struct heap_coverage guard_coverage(const struct extension *extension);

/* After the engine. */
void guard_free(struct extension *extension);

#endif
