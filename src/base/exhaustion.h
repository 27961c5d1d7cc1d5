/* What happens when memory runs out. Ordinarily the process says so and exits. But a tracer must
 * first undo its changes to the program, so it keeps memory in reserve for that, and does whatever
 * could need a lot in steps that can be abandoned. */
#ifndef BASE_EXHAUSTION_H
#define BASE_EXHAUSTION_H

#include <setjmp.h>
#include <stdbool.h>

/* Sets the reserve aside. notify is called once, on the thread that runs out. */
void exhaustion_prepare(void (*notify)(void));

extern _Atomic bool is_exhausted;

/* For an allocator that has failed. Abandons the step that this thread is in; with none, returns
 * if it is worth trying again; otherwise exits. */
void exhaustion_meet(void);

/* For one that cannot try again. */
_Noreturn void exhaustion_give_up(void);

struct exhaustible_step {
    jmp_buf end;
    struct exhaustible_step *outer;
};

extern _Thread_local struct exhaustible_step *exhaustible_step;

/* GCC would warn of any variable that is in a register, even one that the statement only reads. */
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wclobbered"
#endif

/* Runs a statement, unless memory has run out, and until it does. What the statement was changing
 * may then only be freed. It must assign to no local variable that outlasts it. */
#define UNLESS_EXHAUSTED(...)           \
    do {                                \
        struct exhaustible_step step_;  \
        step_.outer = exhaustible_step; \
        if (is_exhausted)               \
            break;                      \
        if (setjmp(step_.end) == 0) {   \
            exhaustible_step = &step_;  \
            __VA_ARGS__;                \
        }                               \
        exhaustible_step = step_.outer; \
    } while (0)

#endif
