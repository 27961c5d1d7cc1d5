/* A thread's call stack at an event. */
#ifndef EVENT_STACK_H
#define EVENT_STACK_H

#include "base/base.h"

struct stack_frame {
    remote_addr pc;
    const char *module;   /* the path of its file; NULL if the code is in none */
    uint64_t offset;      /* within that file */
    const char *function; /* demangled; NULL unless a symbol covers the address */
    uint64_t function_offset;
    uint64_t function_start; /* of one with no name, within that file; 0 if unknown */
    const char *source;      /* NULL unless it was asked for, and is known */
    unsigned line;
    bool is_inlined;           /* into the next frame, whose addresses it shares */
    remote_addr stack_pointer; /* its data lies from here to its caller's; 0 if unknown */
};

enum stack_end {
    STACK_COMPLETE,
    STACK_TOO_DEEP, /* it was cut at the limit */
    STACK_BROKEN,   /* the next frame could not be found */
};

/* One allocation, for free, which holds its strings too. */
struct stack {
    enum stack_end end;
    size_t count;
    struct stack_frame frames[]; /* innermost first */
};

/* By file and offset, so that it is the same in every process. */
uint64_t stack_hash(const struct stack *stack);

/* A copy that outlasts its event, for free. Accepts NULL. */
struct stack *stack_copy(const struct stack *stack);

/* One that is broken, and has no frames. */
struct stack *stack_unknown(void);

#endif
