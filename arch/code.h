/* What breakpoints need to know about machine code and calling conventions. */
#ifndef ARCH_CODE_H
#define ARCH_CODE_H

#include "arch/arch.h"

enum {
    MAX_INSTRUCTION_LENGTH = 15,
    MAX_BREAKPOINT_LENGTH = 4,
    SLOT_SIZE = 32, /* holds one displaced instruction and a jump back */
};

/* Breakpoints. */

extern const struct code arch_breakpoint;

/* Whether a breakpoint instruction, any at all, caused this SIGTRAP. */
bool arch_is_breakpoint_signal(const siginfo_t *signal);

/* The address of the breakpoint that a thread has just run. */
remote_addr arch_breakpoint_address(const siginfo_t *signal, const struct registers *registers);

/* Running the instruction that a breakpoint has replaced. */

/* How far from the instruction its slot may be. */
extern const uint64_t arch_slot_reach;

struct instruction {
    const struct abi *abi;
    remote_addr address;
    struct code code;
    bool is_emulated;
    bool is_inert; /* known to do nothing, so emulating it takes no more decoding */
};

/* The code may run on past the instruction, and is cut to its length. Fails if the instruction can
 * be neither emulated nor displaced. */
bool instruction_decode(struct instruction *instruction) MUST_CHECK;

/* Fails, changing nothing, if the instruction would fault. It should then be displaced, so that it
 * does. */
bool instruction_emulate(const struct instruction *instruction, pid_t tid,
                         struct registers *registers) MUST_CHECK;

/* The contents of a slot: an instruction of the same length and effect, then a jump to the one
 * after the original. Empty if the slot is too far away. */
struct code instruction_displace(const struct instruction *instruction, remote_addr slot);

/* Whether the last instruction of this code could be a call. */
bool arch_ends_with_call(const struct abi *abi, struct code code);

/* Calls. */

struct call_frame {
    remote_addr return_address;
    remote_addr stack_pointer; /* the same at any tail call that it makes */

    /* A word of the stack that stays as it is while the call lasts; at 0 if none is known. */
    remote_addr witness_address;
    uint64_t witness;
};

/* At a function's first instruction: fills in where the call's arguments are. */
struct call_frame arch_enter_function(struct call *call, pid_t tid,
                                      const struct registers *registers);

/* Whether a thread at the frame's return address got there by returning from it. */
bool arch_returned_from(const struct abi *abi, struct call_frame frame,
                        const struct registers *registers);

/* Of the function that has just returned. It may be wider than a word. */
uint64_t arch_function_result(const struct abi *abi, const struct registers *registers);

/* At a function's entry, the low bytes of the registers that pass floating-point numbers. */
bool arch_float_arguments(pid_t tid, uint64_t arguments[MAX_FLOAT_ARGUMENTS]) MUST_CHECK;
bool arch_float_result(const struct abi *abi, pid_t tid, struct float_result *result) MUST_CHECK;

/* What thread-local variables are found from; 0 if unknown. */
remote_addr arch_thread_pointer(const struct abi *abi, pid_t tid,
                                const struct registers *registers);

/* From the thread pointer to an executable's own thread-local variables. */
int64_t arch_executable_tls_offset(uint64_t size, uint64_t alignment);

/* Whether the code only returns the thread pointer plus an offset, as musl's does for errno. */
bool arch_thread_offset_returned(const struct abi *abi, struct code code, int64_t *offset);

struct landing {
    remote_addr pc, stack_pointer;
};

/* At the entry of longjmp: where it will land if its buffer is plain, and if glibc has scrambled
 * it. */
bool arch_read_jump_buffer(const struct call *call, pid_t tid, const struct registers *registers,
                           struct landing *plain, struct landing *unscrambled) MUST_CHECK;

/* In code that Go compiled, the running goroutine; 0 if the ABI has no register for it. */
remote_addr arch_goroutine(const struct abi *abi, const struct registers *registers);

/* How much of this start of a Go function checks that there is enough stack; 0 if none does. */
size_t arch_go_stack_check_length(const struct abi *abi, struct code code);

/* Whether the code begins as that to which a signal handler returns. */
bool arch_is_signal_return(const struct abi *abi, struct code code);

/* Dynamic linking. */

enum got_use {
    GOT_OTHER,
    GOT_STUB,          /* a PLT stub jumps through it; it may be bound late */
    GOT_ADDRESS,       /* the address of a symbol, bound at load */
    GOT_IFUNC,         /* what one of the object's own ifuncs resolved to */
    GOT_THREAD_OFFSET, /* from the thread pointer to a variable */
};

enum got_use arch_got_use(const struct abi *abi, uint32_t relocation_type);

/* An executable segment, with the addresses that it was linked for. */
struct text {
    const struct abi *abi;
    const uint8_t *bytes;
    size_t size;
    uint64_t address, plt_got;
};

enum { MAX_EXITS = 8 };

struct jumps {
    bool to_start; /* so its first instruction runs more than once a call */
    bool indirect; /* so it may make a tail call to anywhere; also if it has too many exits */
    bool never_returns;
    int64_t exits[MAX_EXITS]; /* where it jumps out to, from its start */
    size_t exit_count;
};

/* Records a jump to this offset from the start of a function of this size. */
static inline void jumps_add(struct jumps *jumps, int64_t target, size_t size)
{
    jumps->to_start |= target == 0;
    if (target >= 0 && (uint64_t)target < size)
        return;
    for (size_t i = 0; i < jumps->exit_count; i++)
        if (jumps->exits[i] == target)
            return;
    if (jumps->exit_count < MAX_EXITS)
        jumps->exits[jumps->exit_count++] = target;
    else
        jumps->indirect = true;
}

/* The text is one function. */
struct jumps arch_find_jumps(const struct text *function);

/* Where the call at the end of the text goes: a stub or function, or else through a GOT entry.
 * What does not apply is 0. */
struct callee {
    uint64_t code, got_entry;
};
struct callee arch_find_callee(const struct text *text);

struct stub {
    uint64_t jump;      /* the address of the jump, or of what leads straight to it */
    uint64_t got_entry; /* what it jumps through */
};

/* Finds the next thing at or after *offset that has the form of a PLT stub. */
bool arch_next_stub(const struct text *text, size_t *offset, struct stub *stub);

#endif
