/* Turns return addresses into frames. Lines and inlined functions are slow to find, so that waits
 * until a stack is to be shown. A plain name is noted at once, in case its library is unloaded. */
#ifndef HEAP_NAMES_H
#define HEAP_NAMES_H

#include "base/dict.h"
#include "heap/origins.h"
#include "inspect/snapshot.h"
#include "stack/unwinder.h"

/* A zeroed one is empty and ready. */
struct names {
    struct map frames; /* by return address */
    struct dict texts;
    struct arena arena;
};

void names_note(struct names *names, const struct stack *stack);
void names_free(struct names *names);

/* One that suits names_stack. */
struct unwinder *names_new_unwinder(void);

/* For free. limit: the depth at which stacks are cut. */
struct stack *names_stack(const struct names *names, struct unwinder *unwinder,
                          struct snapshot *snapshot, const struct origin_record *origin,
                          size_t limit);

#endif
