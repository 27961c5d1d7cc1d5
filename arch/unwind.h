/* What unwinding a stack needs from a CPU. Registers have their DWARF numbers. */
#ifndef ARCH_UNWIND_H
#define ARCH_UNWIND_H

#include "arch/code.h"

enum { MAX_FRAME_REGISTERS = 33 };

struct register_numbers {
    unsigned count, stack_pointer, frame_pointer, pc;
    unsigned link; /* which a call overwrites with its return address; 0 if there is none */
};

struct register_numbers arch_register_numbers(const struct abi *abi);

unsigned arch_syscall_argument_register(const struct abi *abi, size_t index);

struct frame_registers {
    uint64_t values[MAX_FRAME_REGISTERS];
    uint64_t known; /* a bit for each */
};

static inline bool is_known(const struct frame_registers *registers, uint64_t number)
{
    return number < MAX_FRAME_REGISTERS && (registers->known >> number & 1);
}

static inline void set_known(struct frame_registers *registers, unsigned number, bool known)
{
    registers->known = (registers->known & ~(UINT64_C(1) << number)) | (uint64_t)known << number;
}

struct innermost_frame {
    const struct abi *abi; /* of the code that is running */
    struct frame_registers registers;
    uint64_t signature_bits; /* of a return address: they are no part of the address */
    bool is_at_entry;        /* of a function, whatever has been written over its code */
};

/* These give 0 for a frame that has no ABI. */
static inline remote_addr frame_pc(const struct innermost_frame *frame)
{
    return frame->abi ? frame->registers.values[arch_register_numbers(frame->abi).pc] : 0;
}

static inline remote_addr frame_stack_pointer(const struct innermost_frame *frame)
{
    return frame->abi ? frame->registers.values[arch_register_numbers(frame->abi).stack_pointer]
                      : 0;
}

/* With just these two registers, as /proc gives them for a thread that sleeps. */
static inline struct innermost_frame frame_at(const struct abi *abi, remote_addr pc,
                                              remote_addr stack_pointer)
{
    struct register_numbers numbers = arch_register_numbers(abi);
    struct innermost_frame frame = {.abi = abi};

    frame.registers.values[numbers.pc] = pc;
    frame.registers.values[numbers.stack_pointer] = stack_pointer;
    set_known(&frame.registers, numbers.pc, true);
    set_known(&frame.registers, numbers.stack_pointer, true);
    return frame;
}

/* Fails if the thread has been killed, or runs an ABI that trace cannot unwind. */
bool arch_read_frame(pid_t tid, struct innermost_frame *frame) MUST_CHECK;

/* From the general registers as a core's NT_PRSTATUS note has them, or PTRACE_GETREGSET. Their
 * size tells the ABI. */
bool arch_frame_from_register_set(const void *set, size_t size,
                                  struct innermost_frame *frame) MUST_CHECK;

/* Frames that no unwind table describes. */

/* Where a register of the caller comes from, in terms of a register of the callee. */
struct origin {
    enum {
        ORIGIN_UNKNOWN,
        ORIGIN_SUM,   /* it is base + offset */
        ORIGIN_SAVED, /* it is in memory there */
    } kind;
    unsigned base;
    int64_t offset;
};

struct frame_layout {
    struct origin origins[MAX_FRAME_REGISTERS];
};

/* A layout in which every register keeps its value. */
static inline struct frame_layout unchanged_layout(void)
{
    struct frame_layout layout;

    for (unsigned i = 0; i < MAX_FRAME_REGISTERS; i++)
        layout.origins[i] = (struct origin){ORIGIN_SUM, i, 0};
    return layout;
}

/* At a function's first instruction. */
struct frame_layout arch_entry_layout(const struct abi *abi);

/* In a function that keeps a frame pointer. */
struct frame_layout arch_frame_pointer_layout(const struct abi *abi);

/* Whether the code begins as what a signal handler returns to. If so, gives the layout once
 * `progress` bytes of it have run. */
bool arch_signal_layout(const struct abi *abi, struct code code, size_t progress,
                        struct frame_layout *layout);

/* No such trampoline is longer. */
enum { MAX_TRAMPOLINE_LENGTH = 9 };

/* What an instruction does to whole registers, and where it leads. */

struct move {
    enum {
        MOVE_SUM,     /* subject = base + offset */
        MOVE_LOAD,    /* subject = [base + offset] */
        MOVE_STORE,   /* [base + offset] = subject */
        MOVE_CLOBBER, /* subject = something else */
    } kind;
    unsigned subject, base;
    int64_t offset;
};

struct effect {
    enum {
        FLOW_UNKNOWN,
        FLOW_NEXT,
        FLOW_CALL,   /* and then next, if it returns */
        FLOW_BRANCH, /* to the target, or next */
        FLOW_JUMP,
        FLOW_RETURN, /* or a tail call; the moves set the program counter */
    } flow;
    uint64_t next, target;
    size_t count;
    struct move moves[4];
};

static inline void effect_add(struct effect *effect, struct move move)
{
    if (effect->count < COUNT_OF(effect->moves))
        effect->moves[effect->count++] = move;
    else
        effect->flow = FLOW_UNKNOWN;
}

/* Of the first instruction of the code, which is at this address. */
struct effect arch_instruction_effect(const struct abi *abi, struct code code, uint64_t address);

#endif
