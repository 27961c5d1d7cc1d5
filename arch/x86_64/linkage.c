/* The System V calling conventions and dynamic linking of x86_64 and i386. */
#include "arch/code.h"

#include "arch/x86_64/decoding.h"
#include "proc/memory.h"

#include <elf.h>
#include <sys/ptrace.h>

enum { STUB_ALIGNMENT = 8, MAX_STUB_PROLOGUE = 12, INDIRECT_JUMP_LENGTH = 6 };

struct call_frame arch_enter_function(struct call *call, pid_t tid,
                                      const struct registers *registers)
{
    static const uint8_t argument_registers[] = {RDI, RSI, RDX, RCX, R8, R9};
    remote_addr top = registers->words[RSP];
    uint32_t narrow[1 + MAX_REGISTER_ARGUMENTS] = {0};
    remote_addr return_address;

    if (is_64_bit(call->abi)) {
        return_address = memory_read_word(tid, top, sizeof return_address);
        call->register_count = COUNT_OF(argument_registers);
        for (size_t i = 0; i < call->register_count; i++)
            call->registers[i] = registers->words[argument_registers[i]];
        call->stack_arguments = top + sizeof return_address;
    } else {
        /* The first arguments come with the same read, and stand in for registers. */
        size_t count = memory_read_some(tid, top, narrow, sizeof narrow) / sizeof *narrow;
        return_address = narrow[0];
        call->register_count = (unsigned)MAX(count, 1) - 1;
        for (size_t i = 0; i < call->register_count; i++)
            call->registers[i] = narrow[1 + i];
        call->stack_arguments = top + (1 + call->register_count) * sizeof *narrow;
    }
    call->stack_pointer = top;
    return (struct call_frame){return_address, top, top, return_address};
}

bool arch_returned_from(const struct abi *abi, struct call_frame frame,
                        const struct registers *registers)
{
    uint64_t popped = registers->words[RSP] - frame.stack_pointer;

    /* On i386, a function that returns a struct also pops the pointer to it. */
    return popped == abi->word_size || (!is_64_bit(abi) && popped == 2 * abi->word_size);
}

uint64_t arch_function_result(const struct abi *abi, const struct registers *registers)
{
    uint64_t low = registers->words[RAX];

    return is_64_bit(abi) ? low : registers->words[RDX] << 32 | (uint32_t)low;
}

bool arch_float_arguments(pid_t tid, uint64_t arguments[MAX_FLOAT_ARGUMENTS])
{
    enum { WORDS_IN_XMM = 4 };
    struct user_fpregs_struct floats;

    if (ptrace(PTRACE_GETFPREGS, tid, NULL, &floats) != 0)
        return false;
    for (size_t i = 0; i < MAX_FLOAT_ARGUMENTS; i++)
        memcpy(&arguments[i], &floats.xmm_space[i * WORDS_IN_XMM], sizeof *arguments);
    return true;
}

/* i386 returns either width on top of the x87 stack. */
bool arch_float_result(const struct abi *abi, pid_t tid, struct float_result *result)
{
    struct user_fpregs_struct floats;
    long double top;

    if (ptrace(PTRACE_GETFPREGS, tid, NULL, &floats) != 0)
        return false;
    if (is_64_bit(abi)) {
        memcpy(&result->narrow, floats.xmm_space, sizeof result->narrow);
        memcpy(&result->wide, floats.xmm_space, sizeof result->wide);
    } else {
        memcpy(&top, floats.st_space, sizeof top);
        *result = (struct float_result){(double)top, (float)top};
    }
    return true;
}

remote_addr arch_thread_pointer(const struct abi *abi, pid_t tid UNUSED,
                                const struct registers *registers)
{
    return registers->words[is_64_bit(abi) ? FS_BASE : GS_BASE];
}

int64_t arch_executable_tls_offset(uint64_t size, uint64_t alignment)
{
    return -(int64_t)align_up(size, alignment);
}

remote_addr arch_goroutine(const struct abi *abi, const struct registers *registers)
{
    return is_64_bit(abi) ? registers->words[R14] : 0;
}

/* It ends in cmp 16(%r14), %rsp or %r12; jbe. */
size_t arch_go_stack_check_length(const struct abi *abi, struct code code)
{
    static const char compare[] = "\x3b\x66\x10";
    const uint8_t *found = memmem(code.bytes, code.length, compare, strlen(compare));
    size_t jump = found ? (size_t)(found - code.bytes) + strlen(compare) : code.length;

    if (!is_64_bit(abi) || jump + 2 > code.length)
        return 0;
    if (code.bytes[jump] == 0x76)
        return jump + 2;
    return code.bytes[jump] == 0x0f && code.bytes[jump + 1] == 0x86 ? jump + 6 : 0;
}

static bool begins_with(struct code code, const char *bytes, size_t length)
{
    return code.length >= length && memcmp(code.bytes, bytes, length) == 0;
}

#define BEGINS_WITH(code, literal) begins_with(code, literal, sizeof(literal) - 1)

/* mov %fs:0, %rax; add $offset, %rax; ret. And the like with %gs and %eax. */
bool arch_thread_offset_returned(const struct abi *abi, struct code code, int64_t *offset)
{
    static const char wide[] = "\x64\x48\x8b\x04\x25\0\0\0\0\x48\x83\xc0";
    static const char narrow[] = "\x65\xa1\0\0\0\0\x83\xc0";
    size_t length = (is_64_bit(abi) ? sizeof wide : sizeof narrow) - 1;

    *offset = (int64_t)extend(code.bytes[length], 1, true);
    return begins_with(code, is_64_bit(abi) ? wide : narrow, length) &&
           code.bytes[length + 1] == 0xc3;
}

/* glibc xors with a word of the thread's record, and rotates left. */
static remote_addr unscramble(uint64_t word, uint64_t guard, size_t size)
{
    size_t rotation = 2 * size + 1;

    return extend(word >> rotation | word << (8 * size - rotation), size, false) ^ guard;
}

bool arch_read_jump_buffer(const struct call *call, pid_t tid, const struct registers *registers,
                           struct landing *plain, struct landing *unscrambled)
{
    enum { GUARD_INDEX = 6 };
    size_t size = call->abi->word_size, saved_registers = is_64_bit(call->abi) ? 6 : 4;
    remote_addr saved = call->registers[0] + saved_registers * size;
    uint64_t guard = memory_read_word(
        tid, arch_thread_pointer(call->abi, tid, registers) + GUARD_INDEX * size, size);

    plain->stack_pointer = memory_read_word(tid, saved, size);
    plain->pc = memory_read_word(tid, saved + size, size);
    *unscrambled = (struct landing){unscramble(plain->pc, guard, size),
                                    unscramble(plain->stack_pointer, guard, size)};
    return plain->pc != 0;
}

/* The number of rt_sigreturn, or after a pop that of sigreturn, and a syscall. */
bool arch_is_signal_return(const struct abi *abi, struct code code)
{
    if (is_64_bit(abi))
        return BEGINS_WITH(code, "\x48\xc7\xc0\x0f\0\0\0\x0f\x05") ||
               BEGINS_WITH(code, "\xb8\x0f\0\0\0\x0f\x05");
    return BEGINS_WITH(code, "\xb8\xad\0\0\0\xcd\x80") ||
           BEGINS_WITH(code, "\x58\xb8\x77\0\0\0\xcd\x80");
}

enum got_use arch_got_use(const struct abi *abi, uint32_t relocation_type)
{
    _Static_assert(R_386_JMP_SLOT == R_X86_64_JUMP_SLOT && R_386_GLOB_DAT == R_X86_64_GLOB_DAT, "");

    if (relocation_type == R_X86_64_JUMP_SLOT)
        return GOT_STUB;
    if (relocation_type == R_X86_64_GLOB_DAT)
        return GOT_ADDRESS;
    if (relocation_type == (is_64_bit(abi) ? R_X86_64_IRELATIVE : R_386_IRELATIVE))
        return GOT_IFUNC;
    if (relocation_type == (is_64_bit(abi) ? R_X86_64_TPOFF64 : R_386_TLS_TPOFF))
        return GOT_THREAD_OFFSET;
    return GOT_OTHER;
}

/* jmp *address, jmp *offset(%rip), or in position-independent i386 code jmp *offset(%ebx). */
static bool read_indirect_jump(const struct text *text, size_t at, uint64_t *got_entry)
{
    const uint8_t *bytes = text->bytes + at;
    int32_t displacement;

    if (bytes[0] != 0xff || (bytes[1] != 0x25 && (bytes[1] != 0xa3 || is_64_bit(text->abi))))
        return false;
    memcpy(&displacement, bytes + 2, sizeof displacement);

    uint64_t base = bytes[1] == 0xa3 ? text->plt_got : 0;
    if (is_64_bit(text->abi))
        base = text->address + at + INDIRECT_JUMP_LENGTH;
    *got_entry = extend(base + (uint64_t)(int64_t)displacement, text->abi->word_size, false);
    return true;
}

/* Linkers align a stub, and put at most an endbr and a mov before its jump. Bytes that merely
 * look like a jump are not reached that way. Sets *start to the jump's first prefix. */
static bool is_in_stub(const struct text *text, size_t opcode, size_t *start)
{
    size_t end = opcode + INDIRECT_JUMP_LENGTH;
    struct decoded decoded;

    for (size_t back = (text->address + opcode) % STUB_ALIGNMENT;
         back <= MAX_STUB_PROLOGUE && back <= opcode; back += STUB_ALIGNMENT) {
        for (*start = opcode - back;
             decode(text->abi, text->bytes + *start, end - *start, &decoded);
             *start += decoded.instruction.length) {
            ZydisMnemonic mnemonic = decoded.instruction.mnemonic;
            if (mnemonic == ZYDIS_MNEMONIC_JMP && *start + decoded.instruction.length == end)
                return true;
            if (mnemonic != ZYDIS_MNEMONIC_ENDBR64 && mnemonic != ZYDIS_MNEMONIC_ENDBR32 &&
                mnemonic != ZYDIS_MNEMONIC_MOV)
                break;
        }
    }
    return false;
}

bool arch_next_stub(const struct text *text, size_t *offset, struct stub *stub)
{
    for (size_t at = *offset, start; at + INDIRECT_JUMP_LENGTH <= text->size; at++) {
        if (read_indirect_jump(text, at, &stub->got_entry) && is_in_stub(text, at, &start)) {
            stub->jump = text->address + start;
            *offset = at + INDIRECT_JUMP_LENGTH;
            return true;
        }
    }
    return false;
}

struct jumps arch_find_jumps(const struct text *function)
{
    struct jumps jumps = {0};
    struct decoded decoded;
    bool returns = false, runs_on = true;
    size_t at = 0;

    while (decode(function->abi, function->bytes + at, function->size - at, &decoded)) {
        const ZydisDecodedInstruction *facts = &decoded.instruction;
        ZydisInstructionCategory category = facts->meta.category;

        at += facts->length;
        returns |= category == ZYDIS_CATEGORY_RET;
        runs_on = category != ZYDIS_CATEGORY_CALL && category != ZYDIS_CATEGORY_UNCOND_BR &&
                  facts->mnemonic != ZYDIS_MNEMONIC_UD2 && facts->mnemonic != ZYDIS_MNEMONIC_HLT;
        if (category != ZYDIS_CATEGORY_COND_BR && category != ZYDIS_CATEGORY_UNCOND_BR)
            continue;
        if (facts->raw.imm[0].is_relative)
            jumps_add(&jumps, (int64_t)at + facts->raw.imm[0].value.s, function->size);
        else
            jumps.indirect = true;
    }
    jumps.never_returns =
        at == function->size && !returns && !runs_on && !jumps.indirect && jumps.exit_count == 0;
    return jumps;
}

struct callee arch_find_callee(const struct text *text)
{
    const uint8_t *end = text->bytes + text->size;
    int32_t displacement;

    if (text->size < INDIRECT_JUMP_LENGTH)
        return (struct callee){0};
    memcpy(&displacement, end - sizeof displacement, sizeof displacement);

    uint64_t target = text->address + text->size + (uint64_t)(int64_t)displacement;
    if (end[-6] == 0xff && end[-5] == 0x15 && is_64_bit(text->abi))
        return (struct callee){.got_entry = target};
    return (struct callee){.code = end[-5] == 0xe8 ? target : 0};
}
