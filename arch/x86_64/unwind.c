/* The stack frames of x86_64 and i386. */
#include "arch/unwind.h"

#include "arch/x86_64/decoding.h"
#include "desc/lookup.h"

#include <linux/audit.h>
#include <string.h>

enum { WIDE_FP = 6, WIDE_SP = 7, WIDE_PC = 16, NARROW_SP = 4, NARROW_FP = 5, NARROW_PC = 8 };

enum { NARROW_CODE_SEGMENT = 0x23 };

struct register_numbers arch_register_numbers(const struct abi *abi)
{
    return is_64_bit(abi)
               ? (struct register_numbers){WIDE_PC + 1, WIDE_SP, WIDE_FP, WIDE_PC, 0}
               : (struct register_numbers){NARROW_PC + 1, NARROW_SP, NARROW_FP, NARROW_PC, 0};
}

unsigned arch_syscall_argument_register(const struct abi *abi, size_t index)
{
    static const uint8_t wide[] = {5, 4, 1, 10, 8, 9};  /* rdi, rsi, rdx, r10, r8, r9 */
    static const uint8_t narrow[] = {3, 1, 2, 6, 7, 5}; /* ebx, ecx, edx, esi, edi, ebp */

    return is_64_bit(abi) ? wide[index] : narrow[index];
}

static unsigned frame_pointer(const struct abi *abi)
{
    return arch_register_numbers(abi).frame_pointer;
}

static struct innermost_frame known_frame(bool is_narrow)
{
    const struct abi *abi = abi_by_audit_arch(is_narrow ? AUDIT_ARCH_I386 : AUDIT_ARCH_X86_64);

    return (struct innermost_frame){
        .abi = abi, .registers.known = (UINT64_C(1) << arch_register_numbers(abi).count) - 1};
}

static struct innermost_frame frame_from_words(const uint64_t *words)
{
    static const uint8_t wide[] = {RAX, RDX, RCX, RBX, RSI, RDI, RBP, RSP, R8,
                                   R9,  R10, R11, R12, R13, R14, R15, RIP};
    static const uint8_t narrow[] = {RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, RIP};
    bool is_narrow = words[CS] == NARROW_CODE_SEGMENT;
    struct innermost_frame frame = known_frame(is_narrow);

    for (unsigned i = 0; i < (is_narrow ? COUNT_OF(narrow) : COUNT_OF(wide)); i++)
        frame.registers.values[i] =
            extend(words[is_narrow ? narrow[i] : wide[i]], frame.abi->word_size, false);
    return frame;
}

bool arch_read_frame(pid_t tid, struct innermost_frame *frame)
{
    struct registers registers;

    if (!registers_read(tid, &registers))
        return false;
    *frame = frame_from_words(registers.words);
    return true;
}

bool arch_frame_from_register_set(const void *set, size_t size, struct innermost_frame *frame)
{
    /* Where i386 has eax, ecx, edx, ebx, esp, ebp, esi, edi and eip. */
    static const uint8_t narrow[] = {6, 1, 2, 0, 15, 5, 3, 4, 12};
    uint64_t words[sizeof(struct user_regs_struct) / sizeof(uint64_t)];
    uint32_t narrow_words[17];

    if (size == sizeof words) {
        *frame = frame_from_words(memcpy(words, set, size));
        return true;
    }
    if (size != sizeof narrow_words)
        return false;
    memcpy(narrow_words, set, size);
    *frame = known_frame(true);
    for (size_t i = 0; i < COUNT_OF(narrow); i++)
        frame->registers.values[i] = narrow_words[narrow[i]];
    return true;
}

/* The return address is at base + offset, and the caller's stack begins just above it. */
static struct frame_layout returning_from(const struct abi *abi, unsigned base, int64_t offset)
{
    struct register_numbers numbers = arch_register_numbers(abi);
    struct frame_layout layout = unchanged_layout();

    layout.origins[numbers.pc] = (struct origin){ORIGIN_SAVED, base, offset};
    layout.origins[numbers.stack_pointer] =
        (struct origin){ORIGIN_SUM, base, offset + abi->word_size};
    return layout;
}

struct frame_layout arch_entry_layout(const struct abi *abi)
{
    return returning_from(abi, arch_register_numbers(abi).stack_pointer, 0);
}

struct frame_layout arch_frame_pointer_layout(const struct abi *abi)
{
    struct frame_layout layout = returning_from(abi, frame_pointer(abi), abi->word_size);

    layout.origins[frame_pointer(abi)] = (struct origin){ORIGIN_SAVED, frame_pointer(abi), 0};
    return layout;
}

/* Signal frames. */

static const struct trampoline {
    unsigned word_size;
    struct code code;
    int64_t context; /* how far above the stack pointer the struct sigcontext is */
} trampolines[] = {
    /* mov $rt_sigreturn, %rax or %eax; syscall */
    {8, {{0x48, 0xc7, 0xc0, 15, 0, 0, 0, 0x0f, 0x05}, 9}, 40},
    {8, {{0xb8, 15, 0, 0, 0, 0x0f, 0x05}, 7}, 40},
    /* mov $rt_sigreturn, %eax; int $0x80 */
    {4, {{0xb8, 173, 0, 0, 0, 0xcd, 0x80}, 7}, 160},
    /* pop %eax; mov $sigreturn, %eax; int $0x80 */
    {4, {{0x58, 0xb8, 119, 0, 0, 0, 0xcd, 0x80}, 8}, 4},
};

static struct frame_layout context_layout(const struct abi *abi, int64_t context)
{
    /* Which word of a struct sigcontext holds each register. */
    static const uint8_t wide[] = {13, 12, 14, 11, 9, 8, 10, 15, 0, 1, 2, 3, 4, 5, 6, 7, 16};
    static const uint8_t narrow[] = {11, 10, 9, 8, 7, 6, 5, 4, 14};
    const uint8_t *words = is_64_bit(abi) ? wide : narrow;
    struct register_numbers numbers = arch_register_numbers(abi);
    struct frame_layout layout = {0};

    for (unsigned i = 0; i < numbers.count; i++)
        layout.origins[i] = (struct origin){ORIGIN_SAVED, numbers.stack_pointer,
                                            context + words[i] * abi->word_size};
    return layout;
}

bool arch_signal_layout(const struct abi *abi, struct code code, size_t progress,
                        struct frame_layout *layout)
{
    enum { POP_EAX = 0x58 };

    for (size_t i = 0; i < COUNT_OF(trampolines); i++) {
        const struct trampoline *known = &trampolines[i];

        if (known->word_size != abi->word_size || progress > known->code.length ||
            code.length < known->code.length ||
            memcmp(code.bytes, known->code.bytes, known->code.length) != 0)
            continue;
        bool has_popped = progress > 0 && code.bytes[0] == POP_EAX;
        *layout = context_layout(abi, known->context - (has_popped ? abi->word_size : 0));
        return true;
    }
    return false;
}

/* Instructions. */

/* Of the general register that this is, or is part of; else -1. */
static int number_of(const struct abi *abi, ZydisRegister name)
{
    static const uint8_t wide[] = {0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15};
    ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);

    if (ZydisRegisterGetClass(whole) != ZYDIS_REGCLASS_GPR64)
        return -1;
    return is_64_bit(abi) ? wide[ZydisRegisterGetId(whole)] : ZydisRegisterGetId(whole);
}

static int whole_register(const struct abi *abi, const ZydisDecodedOperand *operand)
{
    return operand->type == ZYDIS_OPERAND_TYPE_REGISTER && operand->size == 8 * abi->word_size
               ? number_of(abi, operand->reg.value)
               : -1;
}

/* Of an operand that is offset(base); else -1. */
static int base_register(const struct abi *abi, const ZydisDecodedOperand *operand)
{
    return operand->type == ZYDIS_OPERAND_TYPE_MEMORY && operand->mem.index == ZYDIS_REGISTER_NONE
               ? number_of(abi, operand->mem.base)
               : -1;
}

static bool add_move(struct effect *effect, int kind, int subject, int base, int64_t offset)
{
    if (subject < 0 || base < 0)
        return false;
    effect_add(effect, (struct move){kind, (unsigned)subject, (unsigned)base, offset});
    return true;
}

static bool move_stack(const struct abi *abi, struct effect *effect, int64_t distance)
{
    int stack = (int)arch_register_numbers(abi).stack_pointer;

    return add_move(effect, MOVE_SUM, stack, stack, distance);
}

static bool add_pop(const struct abi *abi, struct effect *effect, int subject)
{
    add_move(effect, MOVE_LOAD, subject, (int)arch_register_numbers(abi).stack_pointer, 0);
    return move_stack(abi, effect, abi->word_size);
}

/* Fails unless the instruction is one of those that build and undo frames. */
static bool add_moves(const struct abi *abi, const struct decoded *decoded, struct effect *effect)
{
    const ZydisDecodedOperand *to = &decoded->operands[0], *from = &decoded->operands[1];
    int stack = (int)arch_register_numbers(abi).stack_pointer, subject = whole_register(abi, to);
    bool is_constant = from->type == ZYDIS_OPERAND_TYPE_IMMEDIATE;

    switch (decoded->instruction.mnemonic) {
    case ZYDIS_MNEMONIC_PUSH:
        add_move(effect, MOVE_STORE, subject, stack, -(int64_t)abi->word_size);
        return move_stack(abi, effect, -(int64_t)abi->word_size);
    case ZYDIS_MNEMONIC_POP:
        return add_pop(abi, effect, subject);
    case ZYDIS_MNEMONIC_LEAVE:
        add_move(effect, MOVE_SUM, stack, (int)frame_pointer(abi), 0);
        return add_pop(abi, effect, (int)frame_pointer(abi));
    case ZYDIS_MNEMONIC_ADD:
        return is_constant && add_move(effect, MOVE_SUM, subject, subject, from->imm.value.s);
    case ZYDIS_MNEMONIC_SUB:
        return is_constant && add_move(effect, MOVE_SUM, subject, subject, -from->imm.value.s);
    case ZYDIS_MNEMONIC_LEA:
        return add_move(effect, MOVE_SUM, subject, base_register(abi, from), from->mem.disp.value);
    case ZYDIS_MNEMONIC_MOV:
        return add_move(effect, MOVE_SUM, subject, whole_register(abi, from), 0) ||
               add_move(effect, MOVE_LOAD, subject, base_register(abi, from),
                        from->mem.disp.value) ||
               add_move(effect, MOVE_STORE, whole_register(abi, from), base_register(abi, to),
                        to->mem.disp.value);
    default:
        return false;
    }
}

static void add_clobbers(const struct abi *abi, const struct decoded *decoded,
                         struct effect *effect)
{
    for (size_t i = 0; i < decoded->instruction.operand_count; i++) {
        const ZydisDecodedOperand *operand = &decoded->operands[i];

        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
            (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
            add_move(effect, MOVE_CLOBBER, number_of(abi, operand->reg.value), 0, 0);
    }
}

/* A jump through the GOT leaves the function. One through a table or a register may not. */
static bool is_tail_call(const ZydisDecodedOperand *target)
{
    return target->type == ZYDIS_OPERAND_TYPE_MEMORY && target->mem.index == ZYDIS_REGISTER_NONE &&
           (target->mem.base == ZYDIS_REGISTER_RIP || target->mem.base == ZYDIS_REGISTER_NONE);
}

static bool is_trap(ZydisMnemonic mnemonic)
{
    return mnemonic == ZYDIS_MNEMONIC_HLT || mnemonic == ZYDIS_MNEMONIC_UD2 ||
           mnemonic == ZYDIS_MNEMONIC_INT3;
}

struct effect arch_instruction_effect(const struct abi *abi, struct code code, uint64_t address)
{
    struct decoded decoded = {0};
    const ZydisDecodedOperand *operand = &decoded.operands[0];

    if (!decode(abi, code.bytes, code.length, &decoded) || is_trap(decoded.instruction.mnemonic))
        return (struct effect){.flow = FLOW_UNKNOWN};

    ZydisInstructionCategory category = decoded.instruction.meta.category;
    bool is_direct = operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
    struct effect effect = {.flow = FLOW_NEXT, .next = address + decoded.instruction.length};

    effect.target = is_direct ? effect.next + operand->imm.value.u : 0;
    if (category == ZYDIS_CATEGORY_RET ||
        (category == ZYDIS_CATEGORY_UNCOND_BR && is_tail_call(operand))) {
        effect.flow = FLOW_RETURN;
        add_pop(abi, &effect, (int)arch_register_numbers(abi).pc);
    } else if (category == ZYDIS_CATEGORY_CALL && effect.target == effect.next) {
        move_stack(abi, &effect, -(int64_t)abi->word_size); /* how i386 code finds its address */
    } else if (category == ZYDIS_CATEGORY_CALL) {
        effect.flow = FLOW_CALL;
    } else if (category == ZYDIS_CATEGORY_UNCOND_BR) {
        effect.flow = is_direct ? FLOW_JUMP : FLOW_UNKNOWN;
    } else if (category == ZYDIS_CATEGORY_COND_BR) {
        effect.flow = FLOW_BRANCH;
    } else if (!add_moves(abi, &decoded, &effect)) {
        add_clobbers(abi, &decoded, &effect);
    }
    return effect;
}
