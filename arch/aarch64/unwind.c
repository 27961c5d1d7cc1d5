/* The stack frames of aarch64, whose DWARF numbers are those of struct registers. */
#include "arch/unwind.h"

#include "arch/aarch64/encoding.h"
#include "arch/aarch64/registers.h"

#include <elf.h>
#include <sys/ptrace.h>
#include <sys/uio.h>

#define RETURN PATTERN(0xfffff000, 0xd65f0000)       /* ret, retaa, retab */
#define TRAP PATTERN(0xffe0001f, 0xd4200000)         /* brk */
#define ADD_CONSTANT PATTERN(0xbf800000, 0x91000000) /* add, sub, mov to or from sp */
#define ADD_REGISTER PATTERN(0xbfe00000, 0x8b200000) /* add, sub: the form that can set sp */
#define AND_CONSTANT PATTERN(0xff800000, 0x92000000)
#define PAIR PATTERN(0xfa000000, 0xa8000000)          /* ldp, stp of x or q registers */
#define DOUBLE_PAIR PATTERN(0xfe000000, 0x6c000000)   /* of d registers */
#define SINGLE PATTERN(0xff800000, 0xf9000000)        /* ldr, str of x, at an offset */
#define MOVING_SINGLE PATTERN(0xfba00400, 0xf8000400) /* of x or d, with write-back */

enum { ARM_STATE = 1 << 4, ADDRESS_BITS = 48 };

enum { REGISTER_COUNT = PROGRAM_COUNTER + 1, WORD = sizeof(uint64_t) };

struct register_numbers arch_register_numbers(const struct abi *abi UNUSED)
{
    return (struct register_numbers){REGISTER_COUNT, STACK_POINTER, FRAME_POINTER, PROGRAM_COUNTER,
                                     LINK_REGISTER};
}

unsigned arch_syscall_argument_register(const struct abi *abi UNUSED, size_t index)
{
    return X0 + (unsigned)index;
}

bool arch_read_frame(pid_t tid, struct innermost_frame *frame)
{
    struct registers registers;
    struct {
        uint64_t data, code;
    } masks = {0};

    if (!registers_read(tid, &registers) || (registers.words[PROCESSOR_STATE] & ARM_STATE))
        return false;

    /* This fails where the CPU has no pointer authentication. */
    ptrace(PTRACE_GETREGSET, tid, (uintptr_t)NT_ARM_PAC_MASK,
           &(struct iovec){&masks, sizeof masks});
    *frame = (struct innermost_frame){.abi = abis,
                                      .registers.known = (UINT64_C(1) << REGISTER_COUNT) - 1,
                                      .signature_bits = masks.code};
    memcpy(frame->registers.values, registers.words, REGISTER_COUNT * sizeof(uint64_t));
    return true;
}

/* The set has no mask for signatures. Code lies higher only if a program has asked for that. */
bool arch_frame_from_register_set(const void *set, size_t size, struct innermost_frame *frame)
{
    if (size != (PROCESSOR_STATE + 1) * sizeof(uint64_t))
        return false;
    *frame = (struct innermost_frame){.abi = abis,
                                      .registers.known = (UINT64_C(1) << REGISTER_COUNT) - 1,
                                      .signature_bits = UINT64_MAX << ADDRESS_BITS};
    memcpy(frame->registers.values, set, REGISTER_COUNT * sizeof(uint64_t));
    return true;
}

struct frame_layout arch_entry_layout(const struct abi *abi UNUSED)
{
    struct frame_layout layout = unchanged_layout();

    layout.origins[PROGRAM_COUNTER] = layout.origins[LINK_REGISTER];
    return layout;
}

/* The record may lie anywhere in its frame, so it does not give the caller's stack pointer. */
struct frame_layout arch_frame_pointer_layout(const struct abi *abi UNUSED)
{
    struct frame_layout layout = {0};

    layout.origins[FRAME_POINTER] = (struct origin){ORIGIN_SAVED, FRAME_POINTER, 0};
    layout.origins[PROGRAM_COUNTER] = (struct origin){ORIGIN_SAVED, FRAME_POINTER, WORD};
    return layout;
}

bool arch_signal_layout(const struct abi *abi UNUSED, struct code code, size_t progress,
                        struct frame_layout *layout)
{
    /* mov x8, #rt_sigreturn; svc #0 */
    static const uint32_t trampoline[] = {0xd2801168, 0xd4000001};
    /* A siginfo_t, then a ucontext_t as far as its registers. */
    enum { SAVED_REGISTERS = 128 + 184 };

    if (progress > sizeof trampoline || code.length < sizeof trampoline ||
        memcmp(code.bytes, trampoline, sizeof trampoline) != 0)
        return false;
    for (unsigned i = 0; i < REGISTER_COUNT; i++)
        layout->origins[i] =
            (struct origin){ORIGIN_SAVED, STACK_POINTER, SAVED_REGISTERS + i * WORD};
    return true;
}

/* A load or store of count registers, which may move its base before or after. */
static void add_transfer(struct effect *effect, uint32_t word, unsigned count, int64_t offset,
                         bool is_after, bool moves_base)
{
    enum { ZERO_REGISTER = 31 };
    bool is_load = field(word, 22, 1), is_general = !field(word, 26, 1);
    unsigned base = field(word, 5, 5);

    for (unsigned i = 0; is_general && i < count; i++)
        if (field(word, 10 * i, 5) != ZERO_REGISTER)
            effect_add(effect,
                       (struct move){is_load ? MOVE_LOAD : MOVE_STORE, field(word, 10 * i, 5), base,
                                     (is_after ? 0 : offset) + i * WORD});
    if (moves_base)
        effect_add(effect, (struct move){MOVE_SUM, base, base, offset});
}

/* Only these change the stack pointer, or save and restore a frame record. */
static void add_moves(struct effect *effect, uint32_t word)
{
    if (matches(word, ADD_CONSTANT)) {
        int64_t amount = (int64_t)field(word, 10, 12) << (12 * field(word, 22, 1));
        effect_add(effect, (struct move){MOVE_SUM, field(word, 0, 5), field(word, 5, 5),
                                         field(word, 30, 1) ? -amount : amount});
    } else if (matches(word, ADD_REGISTER) || matches(word, AND_CONSTANT)) {
        effect_add(effect, (struct move){.kind = MOVE_CLOBBER, .subject = field(word, 0, 5)});
    } else if (matches(word, PAIR) || matches(word, DOUBLE_PAIR)) {
        int64_t size = matches(word, PAIR) && field(word, 26, 1) ? 2 * WORD : WORD;
        add_transfer(effect, word, 2, signed_field(word, 15, 7) * size, field(word, 23, 2) == 1,
                     field(word, 23, 1));
    } else if (matches(word, SINGLE)) {
        add_transfer(effect, word, 1, field(word, 10, 12) * WORD, false, false);
    } else if (matches(word, MOVING_SINGLE)) {
        add_transfer(effect, word, 1, signed_field(word, 12, 9), !field(word, 11, 1), true);
    }
}

struct effect arch_instruction_effect(const struct abi *abi UNUSED, struct code code,
                                      uint64_t address)
{
    uint32_t word = code.length < INSTRUCTION_LENGTH ? 0 : word_at(code.bytes);
    struct effect effect = {.flow = FLOW_NEXT, .next = address + INSTRUCTION_LENGTH};

    if (word == 0 || matches(word, TRAP) || matches(word, INDIRECT_JUMP)) {
        effect.flow = FLOW_UNKNOWN;
    } else if (matches(word, RETURN)) {
        effect.flow = FLOW_RETURN;
        effect_add(&effect, (struct move){MOVE_SUM, PROGRAM_COUNTER, LINK_REGISTER, 0});
    } else if (matches(word, CALL) || matches(word, INDIRECT_CALL)) {
        effect.flow = FLOW_CALL;
        effect_add(&effect, (struct move){.kind = MOVE_CLOBBER, .subject = LINK_REGISTER});
    } else if (is_direct_jump(word)) {
        effect.flow = matches(word, JUMP) ? FLOW_JUMP : FLOW_BRANCH;
        effect.target = branch_target(word, address);
    } else {
        add_moves(&effect, word);
    }
    return effect;
}
