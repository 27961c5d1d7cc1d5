#include "arch/core.h"

#include "arch/x86_64/registers.h"

#include <asm/ldt.h>
#include <cpuid.h>
#include <elf.h>
#include <errno.h>

enum { WIDE_CODE = 0x33, NARROW_CODE = 0x23, DATA = 0x2b };

const bool arch_thread_locals_lie_below = true;

/* The general set of i386. */
static const uint8_t narrow_set[] = {RBX, RCX, RDX,      RSI, RDI, RBP,    RAX, DS, ES,
                                     FS,  GS,  ORIG_RAX, RIP, CS,  EFLAGS, RSP, SS};

const uint32_t *arch_register_notes(const struct abi *abi)
{
    static const uint32_t wide[] = {NT_FPREGSET, NT_X86_XSTATE, 0};
    static const uint32_t narrow[] = {NT_FPREGSET, NT_PRXFPREG, NT_X86_XSTATE, NT_386_TLS, 0};

    return is_64_bit(abi) ? wide : narrow;
}

/* A core does not say where XSAVE put each part. gdb takes the layout to be Intel's, or since
 * version 14 guesses it from the size, so AMD's is changed into that. */
size_t arch_normalize_register_note(uint32_t type, void *bytes, size_t size, size_t room)
{
    enum { FEATURES_AT = 464, FIRST_MOVED = 5, XSAVE_LEAF = 13 };
    static const unsigned usual_offsets[] = {[5] = 1088, [6] = 1152, [7] = 1664, [9] = 2688};
    uint64_t features;
    size_t end = size;

    if (type != NT_X86_XSTATE || size < FEATURES_AT + sizeof features)
        return size;
    memcpy(&features, (char *)bytes + FEATURES_AT, sizeof features);
    for (unsigned part = COUNT_OF(usual_offsets); part-- > FIRST_MOVED;) {
        unsigned length, offset, unused, usual = usual_offsets[part];
        if (usual == 0 || !(features >> part & 1) ||
            !__get_cpuid_count(XSAVE_LEAF, part, &length, &offset, &unused, &unused) ||
            offset >= usual || usual + length > room)
            continue;
        memmove((char *)bytes + usual, (char *)bytes + offset, length);
        end = MAX(end, usual + length);
    }
    return end;
}

size_t arch_register_set_size(const struct abi *abi)
{
    return is_64_bit(abi) ? sizeof(struct user_regs_struct)
                          : COUNT_OF(narrow_set) * sizeof(uint32_t);
}

struct registers arch_registers_from_set(const struct abi *abi, const void *set)
{
    struct registers registers = {0};

    if (is_64_bit(abi))
        memcpy(registers.words, set, arch_register_set_size(abi));
    else
        for (size_t i = 0; i < COUNT_OF(narrow_set); i++)
            memcpy(&registers.words[narrow_set[i]], (const char *)set + i * sizeof(uint32_t),
                   sizeof(uint32_t));
    return registers;
}

void arch_registers_to_set(const struct abi *abi, const struct registers *registers, void *set)
{
    if (is_64_bit(abi))
        memcpy(set, registers->words, arch_register_set_size(abi));
    else
        for (size_t i = 0; i < COUNT_OF(narrow_set); i++)
            memcpy((char *)set + i * sizeof(uint32_t), &registers->words[narrow_set[i]],
                   sizeof(uint32_t));
}

struct registers arch_registers_at(const struct abi *abi, remote_addr pc, remote_addr sp)
{
    return (struct registers){{[RIP] = pc,
                               [RSP] = sp,
                               [ORIG_RAX] = UINT64_MAX,
                               [CS] = is_64_bit(abi) ? WIDE_CODE : NARROW_CODE,
                               [SS] = DATA}};
}

remote_addr arch_thread_pointer_in_note(const struct abi *abi, const struct registers *registers,
                                        uint32_t type, const void *bytes, size_t size)
{
    struct user_desc segment;

    if (is_64_bit(abi))
        return registers->words[FS_BASE];
    for (size_t at = 0; type == NT_386_TLS && at + sizeof segment <= size; at += sizeof segment) {
        memcpy(&segment, (const char *)bytes + at, sizeof segment);
        if (segment.entry_number == registers->words[GS] >> 3)
            return segment.base_addr;
    }
    return 0;
}

/* The result is ENOSYS at a syscall's entry stop. */
int64_t arch_interrupted_syscall(const struct abi *abi, const struct registers *registers,
                                 struct code next UNUSED)
{
    uint64_t error = -extend(registers->words[RAX], abi->word_size, true);
    bool was_woken = error == EINTR || error == ENOSYS ||
                     (error <= ERESTART_RESTARTBLOCK && is_restart_error((int)error));

    return was_woken ? MAX(registers_syscall_number(registers), -1) : -1;
}

const char *arch_register_name(const struct abi *abi, unsigned number)
{
    static const char *const wide[] = {"rax", "rdx", "rcx", "rbx", "rsi", "rdi", "rbp", "rsp", "r8",
                                       "r9",  "r10", "r11", "r12", "r13", "r14", "r15", "rip"};
    static const char *const narrow[] = {"eax", "ecx", "edx", "ebx", "esp",
                                         "ebp", "esi", "edi", "eip"};

    return is_64_bit(abi) ? wide[number] : narrow[number];
}
