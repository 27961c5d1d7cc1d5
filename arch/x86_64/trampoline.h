/* Leads the program's code into the agent.
 *
 * Only ever one instruction is overwritten, by a jump to a trampoline that has a copy of it. So
 * every jump target stays valid, and so does the place of every sleeping or interrupted thread. */
#ifndef ARCH_X86_64_TRAMPOLINE_H
#define ARCH_X86_64_TRAMPOLINE_H

#include "arch/code.h"

enum {
    JUMP_FORMS = 4,
    MAX_APPROACH = 8,
    MAX_TRAMPOLINE = 192,
    MAX_LANDINGS = MAX_APPROACH + 8,
};

/* An instruction that is shorter than a jump borrows the bytes after it, as they are, for the high
 * bytes of the distance. That leaves few places to jump to, and each form has others. */
struct jump {
    remote_addr lowest, highest; /* of the targets that it can have */
    size_t span;                 /* of the bytes that it consists of */
};

/* code begins with the instruction, of this length. Fails if the form is of no use for it. */
bool jump_plan(struct jump *jump, unsigned form, remote_addr address, const uint8_t *code,
               size_t length) MUST_CHECK;

/* What to write over the instruction. */
struct code jump_encode(const struct jump *jump, remote_addr address, size_t length,
                        remote_addr target);

/* What it means for a thread to be somewhere in a trampoline. */
enum position {
    POSITION_COPY,    /* before a copy of the instruction at the address */
    POSITION_DETOUR,  /* in our own code, on its way to that instruction */
    POSITION_SAVED,   /* the same, with registers saved on its stack */
    POSITION_TRAPPED, /* it has run a breakpoint, which stands for one at the address */
    POSITION_PAST,    /* before the copy of a hook's instruction, having been through the agent */
    POSITION_PUSHED,  /* the same, but half way through a call */
};

struct landing_point {
    uint8_t offset;   /* from which this holds */
    uint8_t position; /* enum position */
    remote_addr address;
};

struct trampoline {
    remote_addr start, entry;
    size_t size;
    struct landing_point points[MAX_LANDINGS];
    size_t point_count;
};

/* The program's code, from the instruction that is to be overwritten on. */
struct detoured_code {
    remote_addr address;
    const uint8_t *bytes;
    size_t size;
    uint32_t hook; /* its key; or 0 if the code leads straight to a syscall instruction, its last */
};

/* From a trampoline's start to its entry. */
size_t trampoline_lead(const struct detoured_code *code);

/* Fails if an instruction cannot be moved that far, or at all. */
bool trampoline_build(struct trampoline *trampoline, uint8_t bytes[MAX_TRAMPOLINE],
                      const struct detoured_code *code, remote_addr start) MUST_CHECK;

/* Moves the instructions that a jump at a function's entry would cover. That is safe only while no
 * thread can be among them. The trampoline's entry then does what the function did. The text may
 * run on past the function's size. */
bool trampoline_move_prologue(struct trampoline *trampoline, uint8_t bytes[MAX_TRAMPOLINE],
                              const struct text *text, size_t function_size,
                              remote_addr start) MUST_CHECK;

/* Gives a thread that is in the trampoline the registers that it would have in the program's code.
 */
enum position trampoline_take_out(const struct trampoline *trampoline, pid_t tid,
                                  struct registers *registers);

/* Where agent_take_out leaves a thread that was at a hook is the trampoline's entry, but with its
 * registers saved. */
void trampoline_unsave(pid_t tid, struct registers *registers);

/* 0 if it is not valid. */
size_t instruction_length(const uint8_t *bytes, size_t size);

/* The instructions that lead straight to a syscall, nearest first. */
struct approach {
    struct {
        remote_addr address;
        size_t length;
    } steps[MAX_APPROACH];
    size_t count;
    size_t always_run; /* of the first, since no jump that was seen lands after them */
};

/* The text begins with a function's first instruction. There are no steps unless the syscall is
 * found by decoding from there. */
struct approach approach_find(const struct text *function, remote_addr syscall);

#endif
