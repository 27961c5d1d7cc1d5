#include "arch/sample.h"

#include "arch/x86_64/registers.h"

/* By the numbers of <asm/perf_regs.h>: ax to cs, and r8 to r15. */
const uint64_t arch_sampled_registers = 0xff07ff;

/* The code segment tells the ABI of the code, which need not be that of its program. */
bool arch_frame_from_sample(const uint64_t *values, bool is_32_bit UNUSED,
                            struct innermost_frame *frame)
{
    static const uint8_t order[] = {RAX, RBX, RCX, RDX, RSI, RDI, RBP, RSP, RIP, EFLAGS,
                                    CS,  R8,  R9,  R10, R11, R12, R13, R14, R15};
    uint64_t set[sizeof(struct user_regs_struct) / sizeof(uint64_t)] = {0};

    for (size_t i = 0; i < COUNT_OF(order); i++)
        set[order[i]] = values[i];
    return arch_frame_from_register_set(set, sizeof set, frame);
}
