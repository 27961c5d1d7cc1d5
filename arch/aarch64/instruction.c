/* Runs the instruction under a breakpoint without lifting the breakpoint. Those that depend on
 * their own address are emulated, and the rest are copied to a slot. */
#include "arch/code.h"

#include "arch/aarch64/encoding.h"
#include "arch/aarch64/registers.h"
#include "proc/memory.h"

#define NO_OPERATION PATTERN(0xffffffff, 0xd503201f) /* nop */
#define LANDING_PAD PATTERN(0xffffff3f, 0xd503241f)  /* bti */
#define LITERAL_LOAD PATTERN(0x3b000000, 0x18000000) /* ldr, ldrsw and prfm of a label */
#define VECTOR_LITERAL_LOAD PATTERN(0x3f000000, 0x1c000000)

enum literal_kind { LITERAL_WORD, LITERAL_DOUBLEWORD, LITERAL_SIGNED_WORD, LITERAL_PREFETCH };

enum { ZERO_REGISTER = 31 };

const struct code arch_breakpoint = {{0x00, 0x00, 0x20, 0xd4}, INSTRUCTION_LENGTH}; /* brk #0 */

/* What the jump back can span. */
const uint64_t arch_slot_reach = UINT64_C(1) << 27;

bool arch_is_breakpoint_signal(const siginfo_t *signal)
{
    return signal->si_code == TRAP_BRKPT;
}

/* The thread stays on the breakpoint, unless we have moved it while the signal was pending. */
remote_addr arch_breakpoint_address(const siginfo_t *signal, const struct registers *registers)
{
    return arch_is_breakpoint_signal(signal) ? (uintptr_t)signal->si_addr : registers_pc(registers);
}

static bool can_emulate(uint32_t word)
{
    return is_direct_jump(word) || matches(word, CALL) || matches(word, PLAIN_INDIRECT_CALL) ||
           matches(word, ADDRESS) || matches(word, PAGE_ADDRESS) || matches(word, NO_OPERATION) ||
           matches(word, LANDING_PAD) ||
           (matches(word, LITERAL_LOAD) && !matches(word, VECTOR_LITERAL_LOAD));
}

static bool can_displace(uint32_t word)
{
    const struct pattern unmovable[] = {
        /* svc and the like: a thread must never sleep in a slot, which may be gone when it wakes.
         */
        {0xff000000, 0xd4000000},
        /* Load- and store-exclusive: after a trap the store always fails, and after a far jump it
         * may. */
        {0x3fa00000, 0x08000000},
        {0xbfa00000, 0x88200000},
        /* movprfx, and the parts of a memory copy or set, must directly precede their sequel. */
        {0xfffffc00, 0x0420bc00},
        {0xff3ee000, 0x04102000},
        {0x3b200c00, 0x19000400},
        /* The compare-and-branch instructions of Armv9.6. */
        {0x7e000000, 0x74000000},
        /* It would return to the slot. */
        INDIRECT_CALL,
    };

    for (size_t i = 0; i < COUNT_OF(unmovable); i++)
        if (matches(word, unmovable[i]))
            return false;
    return true;
}

bool instruction_decode(struct instruction *instruction)
{
    uint32_t word = word_at(instruction->code.bytes);

    if (instruction->code.length < INSTRUCTION_LENGTH)
        return false;
    instruction->code.length = INSTRUCTION_LENGTH;
    instruction->is_emulated = can_emulate(word);
    return instruction->is_emulated || can_displace(word);
}

static uint64_t register_value(const struct registers *registers, uint32_t number)
{
    return number == ZERO_REGISTER ? 0 : registers->words[number];
}

static void set_destination(struct registers *registers, uint32_t word, uint64_t value)
{
    if (field(word, 0, 5) != ZERO_REGISTER)
        registers->words[field(word, 0, 5)] = value;
}

/* The upper three bits pick a test. The lowest negates it, unless the test is "always". */
static bool condition_holds(uint32_t condition, uint32_t state)
{
    bool negative = field(state, 31, 1), zero = field(state, 30, 1);
    bool carry = field(state, 29, 1), overflow = field(state, 28, 1);
    const bool tests[] = {zero,
                          carry,
                          negative,
                          overflow,
                          carry && !zero,
                          negative == overflow,
                          negative == overflow && !zero};

    return condition / 2 >= COUNT_OF(tests) || tests[condition / 2] != (condition & 1);
}

static bool is_taken(uint32_t jump, const struct registers *registers)
{
    uint64_t tested = register_value(registers, field(jump, 0, 5));
    bool is_wide = field(jump, 31, 1), if_set = field(jump, 24, 1);

    if (matches(jump, JUMP_ON_FLAGS))
        return condition_holds(field(jump, 0, 4), (uint32_t)registers->words[PROCESSOR_STATE]);
    if (matches(jump, JUMP_ON_ZERO))
        return ((is_wide ? tested : (uint32_t)tested) != 0) == if_set;
    if (matches(jump, JUMP_ON_BIT))
        return ((tested >> (32 * is_wide + field(jump, 19, 5))) & 1) == if_set;
    return true;
}

static remote_addr literal_address(uint32_t load, remote_addr address)
{
    return address + (uint64_t)(signed_field(load, 5, 19) * INSTRUCTION_LENGTH);
}

static bool load_literal(uint32_t load, remote_addr address, pid_t tid, struct registers *registers)
{
    enum literal_kind kind = field(load, 30, 2);
    size_t size = kind == LITERAL_DOUBLEWORD ? sizeof(uint64_t) : sizeof(uint32_t);
    uint64_t value = 0;

    if (kind == LITERAL_PREFETCH)
        return true;
    if (!memory_read(tid, literal_address(load, address), &value, size))
        return false;
    set_destination(registers, load, extend(value, size, kind == LITERAL_SIGNED_WORD));
    return true;
}

bool instruction_emulate(const struct instruction *instruction, pid_t tid,
                         struct registers *registers)
{
    uint32_t word = word_at(instruction->code.bytes);
    remote_addr address = instruction->address;
    remote_addr next = address + INSTRUCTION_LENGTH, target = next;

    if (matches(word, LITERAL_LOAD) && !load_literal(word, address, tid, registers))
        return false;
    if (matches(word, ADDRESS) || matches(word, PAGE_ADDRESS))
        set_destination(registers, word, computed_address(word, address));
    if (matches(word, CALL) || (is_direct_jump(word) && is_taken(word, registers)))
        target = branch_target(word, address);
    if (matches(word, PLAIN_INDIRECT_CALL))
        target = register_value(registers, field(word, 5, 5));
    if (matches(word, CALL) || matches(word, PLAIN_INDIRECT_CALL))
        registers->words[LINK_REGISTER] = next;
    registers_set_pc(registers, target);
    return true;
}

/* Sets a field that counts instructions. Fails if the distance does not fit. */
static bool set_distance(uint32_t *word, unsigned lowest, unsigned width, int64_t distance)
{
    uint32_t mask = field(UINT32_MAX, 0, width) << lowest;
    int64_t count = distance / INSTRUCTION_LENGTH;

    *word = (*word & ~mask) | (((uint32_t)count << lowest) & mask);
    return signed_field(*word, lowest, width) == count;
}

struct code instruction_displace(const struct instruction *instruction, remote_addr slot)
{
    uint32_t words[] = {word_at(instruction->code.bytes), JUMP.bits};
    remote_addr address = instruction->address;

    if (matches(words[0], LITERAL_LOAD) &&
        !set_distance(&words[0], 5, 19, (int64_t)(literal_address(words[0], address) - slot)))
        return (struct code){0};
    if (!set_distance(&words[1], 0, 26, (int64_t)(address - slot)))
        return (struct code){0};
    return code_of(words, COUNT_OF(words));
}

bool arch_ends_with_call(const struct abi *abi UNUSED, struct code code)
{
    uint32_t last = code.length < INSTRUCTION_LENGTH
                        ? 0
                        : word_at(code.bytes + code.length - INSTRUCTION_LENGTH);

    return matches(last, CALL) || matches(last, INDIRECT_CALL);
}
