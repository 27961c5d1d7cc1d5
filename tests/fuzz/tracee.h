/* An imagined program, whose calls, memory and files are whatever an input says. */
#ifndef FUZZ_TRACEE_H
#define FUZZ_TRACEE_H

#include "event/event.h"
#include "fuzz.h"

/* Three pages of every four hold the same memory, so most numbers are pointers that lead on. */
struct tracee {
    struct source source;
    struct thread thread;
    uint8_t memory[MIN_PAGE_SIZE];
    size_t exit_shift; /* of the memory after a call, from where it was before */
    bool has_facts;
};

/* The memory is as much of the input as fits. */
void tracee_init(struct tracee *tracee, struct input *input);

/* Registers and an outcome. A multiplexer is steered to one of its cases. desc may be NULL. */
struct call take_call(struct input *input, const struct abi *abi, const struct call_desc *desc);

static inline struct call as_function(struct call call)
{
    call.library = "library";
    call.symbol = call.name;
    call.error = 0;
    return call;
}

#endif
