/* Runs the instruction under a breakpoint without lifting the breakpoint. Most are copied to a
 * slot. Calls and relative jumps would behave differently there, so they are emulated. */
#include "arch/code.h"

#include "arch/x86_64/decoding.h"
#include "proc/memory.h"

#include <sys/ptrace.h>

enum { JUMP_OPCODE = 0xe9, JUMP_LENGTH = 5 };

enum { CARRY = 1 << 0, PARITY = 1 << 2, ZERO = 1 << 6, SIGN = 1 << 7, OVERFLOW = 1 << 11 };

const struct code arch_breakpoint = {{0xcc}, 1};

/* Half of what a displacement can span. The rest is for the distance to the operand. */
const uint64_t arch_slot_reach = UINT64_C(1) << 30;

bool arch_is_breakpoint_signal(const siginfo_t *signal)
{
    return signal->si_code == SI_KERNEL;
}

remote_addr arch_breakpoint_address(const siginfo_t *signal UNUSED,
                                    const struct registers *registers)
{
    return registers->words[RIP] - arch_breakpoint.length;
}

static bool is_inert(const ZydisDecodedInstruction *instruction)
{
    return instruction->mnemonic == ZYDIS_MNEMONIC_NOP ||
           instruction->mnemonic == ZYDIS_MNEMONIC_ENDBR32 ||
           instruction->mnemonic == ZYDIS_MNEMONIC_ENDBR64;
}

static bool can_emulate(const ZydisDecodedInstruction *instruction)
{
    if (instruction->mnemonic == ZYDIS_MNEMONIC_JMP)
        return instruction->raw.imm[0].is_relative;
    return is_inert(instruction) || instruction->mnemonic == ZYDIS_MNEMONIC_CALL ||
           is_conditional_jump(instruction);
}

bool instruction_decode(struct instruction *instruction)
{
    struct decoded decoded;

    if (!decode(instruction->abi, instruction->code.bytes, instruction->code.length, &decoded))
        return false;

    const ZydisDecodedInstruction *facts = &decoded.instruction;
    instruction->code.length = facts->length;
    instruction->is_emulated = can_emulate(facts);
    instruction->is_inert = is_inert(facts);

    /* A thread must never sleep in a slot, which may be gone when it wakes. */
    return facts->meta.category != ZYDIS_CATEGORY_SYSCALL &&
           facts->meta.category != ZYDIS_CATEGORY_INTERRUPT &&
           facts->meta.branch_type != ZYDIS_BRANCH_TYPE_FAR &&
           (instruction->is_emulated || !facts->raw.imm[0].is_relative);
}

/* The low four bits of the opcode pick a test, and whether to negate it. */
static bool condition_holds(uint8_t opcode, uint64_t flags)
{
    bool less = !(flags & SIGN) != !(flags & OVERFLOW);
    const bool tests[] = {flags & OVERFLOW, flags & CARRY,  flags & ZERO, flags & (CARRY | ZERO),
                          flags & SIGN,     flags & PARITY, less,         less || (flags & ZERO)};

    return tests[(opcode >> 1) & 7] != (opcode & 1);
}

static uint64_t register_value(ZydisRegister name, const struct registers *registers,
                               remote_addr next)
{
    static const uint8_t by_encoding[] = {RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI,
                                          R8,  R9,  R10, R11, R12, R13, R14, R15};

    if (name == ZYDIS_REGISTER_NONE)
        return 0;
    if (name == ZYDIS_REGISTER_RIP || name == ZYDIS_REGISTER_EIP)
        return next;
    return registers->words[by_encoding[(uint8_t)ZydisRegisterGetId(name) % COUNT_OF(by_encoding)]];
}

static bool read_target(const struct decoded *decoded, pid_t tid, const struct registers *registers,
                        remote_addr next, remote_addr *target)
{
    const ZydisDecodedOperand *operand = &decoded->operands[0];

    if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
        *target = next + operand->imm.value.u;
        return true;
    }
    if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER) {
        *target = register_value(operand->reg.value, registers, next);
        return true;
    }

    remote_addr address = register_value(operand->mem.base, registers, next) +
                          register_value(operand->mem.index, registers, next) * operand->mem.scale +
                          (uint64_t)operand->mem.disp.value;
    if (operand->mem.segment == ZYDIS_REGISTER_FS)
        address += registers->words[FS_BASE];
    if (operand->mem.segment == ZYDIS_REGISTER_GS)
        address += registers->words[GS_BASE];
    *target = 0;
    return memory_read(tid, extend(address, decoded->instruction.address_width / 8, false), target,
                       operand->size / 8);
}

static bool push(pid_t tid, struct registers *registers, uint64_t value, size_t size)
{
    remote_addr top = registers->words[RSP] - size;

    if (!memory_write(tid, top, &value, size)) {
        ptrace(PTRACE_PEEKDATA, tid, top, NULL); /* this grows a stack, as the write does not */
        if (!memory_write(tid, top, &value, size))
            return false;
    }
    registers->words[RSP] = top;
    return true;
}

bool instruction_emulate(const struct instruction *instruction, pid_t tid,
                         struct registers *registers)
{
    size_t word = instruction->abi->word_size;
    remote_addr next = instruction->address + instruction->code.length, target = next;
    struct decoded decoded;

    if (instruction->is_inert) {
        registers->words[RIP] = next;
        return true;
    }
    if (!decode(instruction->abi, instruction->code.bytes, instruction->code.length, &decoded))
        return false;

    const ZydisDecodedInstruction *facts = &decoded.instruction;
    bool calls = facts->mnemonic == ZYDIS_MNEMONIC_CALL;
    bool jumps = is_conditional_jump(facts)
                     ? condition_holds(facts->opcode, registers->words[EFLAGS])
                     : calls || facts->mnemonic == ZYDIS_MNEMONIC_JMP;

    if (jumps && !read_target(&decoded, tid, registers, next, &target))
        return false;
    if (calls && !push(tid, registers, next, word))
        return false;
    registers->words[RIP] = extend(target, word, false);
    return true;
}

/* Adds to a 32-bit displacement. In 32-bit code it wraps, so every address is in reach. */
static bool adjust(const struct abi *abi, uint8_t *field, int64_t change)
{
    int32_t displacement;

    memcpy(&displacement, field, sizeof displacement);
    bool overflowed = __builtin_add_overflow(displacement, change, &displacement);
    memcpy(field, &displacement, sizeof displacement);
    return !overflowed || !is_64_bit(abi);
}

struct code instruction_displace(const struct instruction *instruction, remote_addr slot)
{
    const struct abi *abi = instruction->abi;
    int64_t distance = (int64_t)(instruction->address - slot);
    size_t length = instruction->code.length;
    struct code code = {.length = length + JUMP_LENGTH};
    struct decoded decoded;

    if (!decode(abi, instruction->code.bytes, length, &decoded))
        return (struct code){0};

    const ZydisDecodedInstruction *facts = &decoded.instruction;
    uint8_t relative =
        facts->raw.imm[0].is_relative ? facts->raw.imm[0].offset : facts->raw.disp.offset;
    memcpy(code.bytes, instruction->code.bytes, length);
    code.bytes[length] = JUMP_OPCODE;
    if (((facts->attributes & ZYDIS_ATTRIB_IS_RELATIVE) &&
         !adjust(abi, code.bytes + relative, distance)) ||
        !adjust(abi, code.bytes + length + 1, distance - JUMP_LENGTH))
        return (struct code){0};
    return code;
}

bool arch_ends_with_call(const struct abi *abi, struct code code)
{
    struct decoded decoded;

    for (size_t length = 2; length <= code.length; length++)
        if (decode(abi, code.bytes + code.length - length, length, &decoded) &&
            decoded.instruction.length == length &&
            decoded.instruction.mnemonic == ZYDIS_MNEMONIC_CALL)
            return true;
    return false;
}
