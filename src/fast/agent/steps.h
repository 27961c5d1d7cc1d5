/* The code of a capture plan: steps for a small machine with 64-bit registers. */
#ifndef FAST_AGENT_STEPS_H
#define FAST_AGENT_STEPS_H

#include "fast/agent/capture.h"

/* The arguments come first. No step writes a register before REGISTER_FIRST_FREE. */
enum {
    REGISTER_ZERO = CAPTURE_ARGUMENTS,
    REGISTER_ALL_ONES,
    REGISTER_STACK_POINTER,
    REGISTER_RESULT,
    REGISTER_ERROR, /* the result as a syscall's errno, or 0 */
    REGISTER_FIRST_FREE,
    REGISTER_COUNT = 96,
};

/* Below, A is register a, and B is register b plus the number. */
enum step_op {
    /* Sums up the steps after it, where they only copy from an argument that is not NULL, and only
     * if register `to` is zero. So the likes of read and write need no interpreting. */
    STEP_ONLY_COPY,

    STEP_END,
    STEP_GIVE_UP,
    STEP_REQUIRE_AT_MOST, /* gives up if A > B, both unsigned */
    STEP_JUMP_IF_EQUAL,
    STEP_JUMP_IF_UNEQUAL,
    STEP_SWITCH, /* on A. The next `size` steps are its cases, by number; no match goes past them */
    STEP_CASE,

    /* Of A bytes at address B, but at most `size`. */
    STEP_COPY,   /* sets `to` and the register after it to the start and end of the copy */
    STEP_RECALL, /* the same, for a copy that was made at entry */
    STEP_COPY_STRING,

    /* What the printf format at A asks for, with at most `size` bytes of each string. B counts the
     * named arguments: 1 for a word, and NAMED_FLOAT for a floating-point register. */
    STEP_COPY_FORMATTED,
    STEP_COPY_FLOATS,
    STEP_COPY_ERRNO,

    /* The rest set `to`. */
    STEP_SET,         /* to B */
    STEP_LOAD,        /* `size` bytes of a copy, at B. Those from A on count as zero */
    STEP_ZERO_EXTEND, /* the low `size` bytes of B */
    STEP_SIGN_EXTEND,
    STEP_SWAP_BYTES,
    STEP_IS_NETLINK, /* descriptor B */

    /* Of A and B, both signed. They give up if the result does not fit. */
    STEP_ADD,
    STEP_SUBTRACT,
    STEP_MULTIPLY,
    STEP_DIVIDE,
    STEP_REMAINDER,
    STEP_SHIFT_LEFT,
    STEP_SHIFT_RIGHT,
    STEP_AND,
    STEP_OR,
    STEP_XOR,
    STEP_EQUAL,
    STEP_UNEQUAL,
    STEP_LESS,
    STEP_LESS_OR_EQUAL,
    STEP_GREATER,
    STEP_GREATER_OR_EQUAL,
    STEP_MIN,
    STEP_MAX,
};

enum { NAMED_FLOAT = 0x100 };

struct step {
    uint8_t op, to, a, b;
    union {
        uint32_t size;
        uint32_t target; /* of a jump or a case: the index of a step */
    };
    uint64_t number;
};

#endif
