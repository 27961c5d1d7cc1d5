/* The words of struct registers: the kernel's struct user_pt_regs, then what it keeps apart. */
#ifndef ARCH_AARCH64_REGISTERS_H
#define ARCH_AARCH64_REGISTERS_H

#include "arch/arch.h"

enum {
    X0 = 0,
    X8 = 8,
    FRAME_POINTER = 29,
    LINK_REGISTER = 30,
    STACK_POINTER,
    PROGRAM_COUNTER,
    PROCESSOR_STATE,

    SYSCALL_NUMBER,
    FIRST_ARGUMENT, /* of a syscall, whose result takes its place in x0 */
    TRAITS,
};

#endif
