/* The System V calling conventions and dynamic linking of x86_64 and i386. */
#include "arch/code.h"

#include "arch/x86_64/decoding.h"
#include "proc/memory.h"

#include <elf.h>

enum { STUB_ALIGNMENT = 8, MAX_STUB_PROLOGUE = 12, INDIRECT_JUMP_LENGTH = 6 };

struct call_frame arch_enter_function(struct call *call, pid_t tid,
                                      const struct registers *registers)
{
    static const uint8_t argument_registers[] = {RDI, RSI, RDX, RCX, R8, R9};
    remote_addr top = registers->words[RSP];

    call->register_count = is_64_bit(call->abi) ? COUNT_OF(argument_registers) : 0;
    for (size_t i = 0; i < call->register_count; i++)
        call->registers[i] = registers->words[argument_registers[i]];
    call->stack_pointer = top;
    call->stack_arguments = top + call->abi->word_size;

    remote_addr return_address = memory_read_word(tid, top, call->abi->word_size);
    return (struct call_frame){return_address, top, top, return_address};
}

bool arch_returned_from(const struct abi *abi, struct call_frame frame,
                        const struct registers *registers)
{
    uint64_t popped = registers->words[RSP] - frame.stack_pointer;

    /* On i386, a function that returns a struct also pops the pointer to it. */
    return popped == abi->word_size || (!is_64_bit(abi) && popped == 2 * abi->word_size);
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

    for (size_t at = 0;
         decode(function->abi, function->bytes + at, function->size - at, &decoded);) {
        const ZydisDecodedInstruction *facts = &decoded.instruction;

        at += facts->length;
        if (facts->meta.category != ZYDIS_CATEGORY_COND_BR &&
            facts->meta.category != ZYDIS_CATEGORY_UNCOND_BR)
            continue;
        jumps.indirect |= !facts->raw.imm[0].is_relative;
        jumps.to_start |=
            facts->raw.imm[0].is_relative && facts->raw.imm[0].value.s == -(int64_t)at;
    }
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
