#include "arch/sample.h"

#include "arch/aarch64/registers.h"

#include <string.h>

/* <asm/perf_regs.h> numbers them as struct registers does. */
const uint64_t arch_sampled_registers = (UINT64_C(1) << (PROGRAM_COUNTER + 1)) - 1;

bool arch_frame_from_sample(const uint64_t *values, bool is_32_bit, struct innermost_frame *frame)
{
    uint64_t set[PROCESSOR_STATE + 1] = {0};

    memcpy(set, values, (PROGRAM_COUNTER + 1) * sizeof *values);
    return !is_32_bit && arch_frame_from_register_set(set, sizeof set, frame);
}
