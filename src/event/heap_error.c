#include "event/heap_error.h"

#include "base/hash.h"

/* The kind is left out, since one loop that runs wild meets blocks in every state. */
uint64_t heap_error_hash(const struct heap_error *error)
{
    bool is_found_later = error->kind == HEAP_OVERFLOW && error->action >= HEAP_FREE;
    const struct stack *stack = is_found_later ? error->allocated.stack : error->fault.stack;

    return stack ? stack_hash(stack) : hash_bytes(HASH_START, &error->kind, sizeof error->kind);
}

void heap_error_release(struct heap_error *error)
{
    free(error->fault.stack);
    free(error->freed.stack);
    free(error->allocated.stack);
}
