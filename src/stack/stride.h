/* The recipe of a return address in a form that takes a few instructions to follow. Nearly every
 * frame has one. The agent reads this too. */
#ifndef STACK_STRIDE_H
#define STACK_STRIDE_H

#include <stdbool.h>
#include <stdint.h>

enum stride_kind {
    STRIDE_NONE, /* the recipe is not that simple */
    STRIDE_END,  /* there is no caller to be found */
    STRIDE_FROM_STACK_POINTER,
    STRIDE_FROM_FRAME_POINTER,
};

/* The caller's stack pointer is at a distance from one of those, with the return address just below
 * it. */
struct stride {
    int32_t distance;
    int16_t saved_frame_pointer; /* from the caller's stack pointer; 0 if it was not changed */
    uint8_t kind;
    bool is_guess; /* no table gave it */
};

struct abi;
struct recipe;

/* The recipe may be NULL. */
struct stride stride_of(const struct recipe *recipe, const struct abi *abi);

#endif
