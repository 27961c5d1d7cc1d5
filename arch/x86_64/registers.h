/* The words of struct registers are indexed by the names in <sys/reg.h>. */
#ifndef ARCH_X86_64_REGISTERS_H
#define ARCH_X86_64_REGISTERS_H

#include "arch/arch.h"

#include <sys/reg.h>
#include <sys/user.h>

enum { SYSCALL_LENGTH = 2 }; /* of both syscall and int $0x80 */

static inline bool is_64_bit(const struct abi *abi)
{
    return abi->word_size == sizeof(uint64_t);
}

#endif
