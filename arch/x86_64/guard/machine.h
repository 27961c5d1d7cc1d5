/* What the resident allocator needs of the CPU, beyond what the agent does. */
#ifndef ARCH_X86_64_GUARD_MACHINE_H
#define ARCH_X86_64_GUARD_MACHINE_H

#include "arch/x86_64/agent/machine.h"
#include "arch/x86_64/guard/entrance.h"

#include <stddef.h>

/* Sets the thread's signal mask, with the request as the call's fifth argument. Returns 0, unless
 * the tracer puts its answer in the place of that. */
int64_t machine_let_signal_in(const void *request, const uint64_t *mask);

static inline void machine_copy(void *to, const void *from, size_t size)
{
    __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(size) : : "memory");
}

static inline void machine_fill(void *to, uint8_t byte, size_t size)
{
    __asm__ volatile("rep stosb" : "+D"(to), "+c"(size) : "a"(byte) : "memory");
}

/* The C libraries put it at the top of a thread's stack. */
static inline uint64_t machine_thread_block(void)
{
    uint64_t address;

    __asm__("mov %%fs:0, %0" : "=r"(address));
    return address;
}

#endif
