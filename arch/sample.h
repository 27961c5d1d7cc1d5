/* The registers in a sample from perf_event_open. */
#ifndef ARCH_SAMPLE_H
#define ARCH_SAMPLE_H

#include "arch/unwind.h"

/* Those that unwinding needs, for sample_regs_user. */
extern const uint64_t arch_sampled_registers;

/* There is a value for each bit of that mask. Fails for an ABI that trace cannot unwind. */
bool arch_frame_from_sample(const uint64_t *values, bool is_32_bit,
                            struct innermost_frame *frame) MUST_CHECK;

#endif
