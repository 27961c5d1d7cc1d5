#include "arch/core.h"

#include "arch/aarch64/registers.h"

#include <elf.h>

const bool arch_thread_locals_lie_below = false;

const uint32_t *arch_register_notes(const struct abi *abi UNUSED)
{
    static const uint32_t notes[] = {NT_FPREGSET, NT_ARM_TLS,      NT_ARM_SYSTEM_CALL,
                                     NT_ARM_SVE,  NT_ARM_PAC_MASK, 0};

    return notes;
}

size_t arch_normalize_register_note(uint32_t type UNUSED, void *bytes UNUSED, size_t size,
                                    size_t room UNUSED)
{
    return size;
}

size_t arch_register_set_size(const struct abi *abi UNUSED)
{
    return (PROCESSOR_STATE + 1) * sizeof(uint64_t);
}

struct registers arch_registers_from_set(const struct abi *abi, const void *set)
{
    struct registers registers = {{[SYSCALL_NUMBER] = UINT64_MAX}};

    memcpy(registers.words, set, arch_register_set_size(abi));
    registers.words[FIRST_ARGUMENT] = registers.words[X0];
    return registers;
}

void arch_registers_to_set(const struct abi *abi, const struct registers *registers, void *set)
{
    memcpy(set, registers->words, arch_register_set_size(abi));
}

struct registers arch_registers_at(const struct abi *abi UNUSED, remote_addr pc, remote_addr sp)
{
    return (struct registers){
        {[PROGRAM_COUNTER] = pc, [STACK_POINTER] = sp, [SYSCALL_NUMBER] = UINT64_MAX}};
}

remote_addr arch_thread_pointer_in_note(const struct abi *abi UNUSED,
                                        const struct registers *registers UNUSED, uint32_t type,
                                        const void *bytes, size_t size)
{
    remote_addr pointer = 0;

    if (type == NT_ARM_TLS && size >= sizeof pointer)
        memcpy(&pointer, bytes, sizeof pointer);
    return pointer;
}

/* The kernel has rewound a call that is to restart. One that failed with EINTR has lost its first
 * argument, and is not given. */
int64_t arch_interrupted_syscall(const struct abi *abi, const struct registers *registers,
                                 struct code next)
{
    struct code syscall = arch_syscall_instruction(abi);

    return next.length >= syscall.length && memcmp(next.bytes, syscall.bytes, syscall.length) == 0
               ? (int64_t)(uint32_t)registers->words[X8]
               : -1;
}

const char *arch_register_name(const struct abi *abi UNUSED, unsigned number)
{
    static const char *const names[] = {
        "x0",  "x1",  "x2",  "x3",  "x4",  "x5",  "x6",  "x7",  "x8",  "x9",  "x10",
        "x11", "x12", "x13", "x14", "x15", "x16", "x17", "x18", "x19", "x20", "x21",
        "x22", "x23", "x24", "x25", "x26", "x27", "x28", "x29", "x30", "sp",  "pc"};

    return names[number];
}
