/* A 64-bit tracer gets the 64-bit register set from PTRACE_GETREGS, whatever the thread runs. */
#include "arch/x86_64/registers.h"

#include "desc/lookup.h"

#include <sys/ptrace.h>

_Static_assert(sizeof(struct registers) >= sizeof(struct user_regs_struct), "too small");

const size_t arch_red_zone = 128;
const size_t arch_instruction_alignment = 1;
const bool arch_restarts_before_signal_stop = false;

static size_t argument_slot(const struct abi *abi, size_t index)
{
    static const uint8_t wide[] = {RDI, RSI, RDX, R10, R8, R9};
    static const uint8_t narrow[] = {RBX, RCX, RDX, RSI, RDI, RBP};

    return is_64_bit(abi) ? wide[index] : narrow[index];
}

bool registers_read(pid_t tid, struct registers *registers)
{
    return ptrace(PTRACE_GETREGS, tid, NULL, registers->words) == 0;
}

bool registers_read_interrupted(pid_t tid, struct registers *registers)
{
    return registers_read(tid, registers) && registers_syscall_number(registers) >= 0;
}

bool registers_write(pid_t tid, const struct registers *registers)
{
    return ptrace(PTRACE_SETREGS, tid, NULL, registers->words) == 0;
}

bool registers_update(pid_t tid, const struct registers *former, const struct registers *registers)
{
    struct registers moved = *former;

    moved.words[RIP] = registers->words[RIP];
    if (memcmp(&moved, registers, sizeof(struct user_regs_struct)) != 0)
        return registers_write(tid, registers);
    return ptrace(PTRACE_POKEUSER, tid, RIP * sizeof(uint64_t), moved.words[RIP]) == 0;
}

remote_addr registers_pc(const struct registers *registers)
{
    return registers->words[RIP];
}

void registers_set_pc(struct registers *registers, remote_addr pc)
{
    registers->words[RIP] = pc;
}

remote_addr registers_sp(const struct registers *registers)
{
    return registers->words[RSP];
}

uint64_t registers_result(const struct registers *registers)
{
    return registers->words[RAX];
}

void registers_set_result(struct registers *registers, int64_t result)
{
    registers->words[RAX] = (uint64_t)result;
}

int64_t registers_syscall_number(const struct registers *registers)
{
    return (int32_t)registers->words[ORIG_RAX];
}

void registers_set_syscall_number(struct registers *registers, uint64_t number)
{
    registers->words[ORIG_RAX] = number;
}

void registers_forget_syscall(struct registers *registers)
{
    registers->words[ORIG_RAX] = UINT64_MAX;
}

/* A call through the i386 vDSO returns to just after an int $0x80, put there for restarts. */
void registers_rewind_syscall(struct registers *registers)
{
    registers_prepare_syscall(registers, registers->words[RIP] - SYSCALL_LENGTH,
                              registers->words[ORIG_RAX]);
}

uint64_t registers_syscall_argument(const struct registers *registers, const struct abi *abi,
                                    size_t index)
{
    return extend(registers->words[argument_slot(abi, index)], abi->word_size, false);
}

void registers_set_syscall_argument(struct registers *registers, const struct abi *abi,
                                    size_t index, uint64_t value)
{
    registers->words[argument_slot(abi, index)] = value;
}

void registers_prepare_syscall(struct registers *registers, remote_addr pc, uint64_t number)
{
    registers_forget_syscall(registers);
    registers->words[RIP] = pc;
    registers->words[RAX] = number;
}

const struct abi *arch_syscall_abi(uint32_t audit_arch)
{
    return abi_by_audit_arch(audit_arch) ?: abis;
}

struct code arch_syscall_instruction(const struct abi *abi)
{
    return is_64_bit(abi) ? (struct code){{0x0f, 0x05}, SYSCALL_LENGTH}
                          : (struct code){{0xcd, 0x80}, SYSCALL_LENGTH};
}
