/* A misuse of the heap, and what is known of the block. */
#ifndef EVENT_HEAP_ERROR_H
#define EVENT_HEAP_ERROR_H

#include "event/stack.h"

enum heap_error_kind {
    HEAP_DOUBLE_FREE,
    HEAP_INVALID_FREE,
    HEAP_USE_AFTER_FREE,
    HEAP_OVERFLOW,
    HEAP_ERROR_KINDS,
};

/* What the program was doing when the error showed. */
enum heap_action {
    HEAP_READ,
    HEAP_WRITE,
    HEAP_FREE, /* or realloc. An overflow was then of some earlier write, as it is at an exit. */
    HEAP_EXIT,
};

struct heap_moment {
    pid_t tid;           /* 0 if unknown */
    struct stack *stack; /* NULL if there was no such moment, or it is unknown */
};

struct heap_error {
    enum heap_error_kind kind;
    enum heap_action action;
    pid_t pid;
    const char *process; /* its name */
    remote_addr address;
    remote_addr block; /* 0 if the address is of none */
    uint64_t size;
    const char *place; /* then where it is, such as "on the stack"; or NULL */
    struct heap_moment fault, freed, allocated;
};

/* How much of the heap a check has seen. */
struct heap_coverage {
    bool frees_only;
    uint64_t allocations, guarded;
    bool pool_was_full;
    uint64_t unchecked; /* programs, wholly or from some point on */
};

/* Of the places in the code that make it this error and not another, in any process. */
uint64_t heap_error_hash(const struct heap_error *error);

/* Frees its stacks. */
void heap_error_release(struct heap_error *error);

#endif
