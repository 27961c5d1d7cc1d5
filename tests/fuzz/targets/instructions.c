/* Machine code, as breakpoints, trampolines and the unwinder read and move it. */
#include "tests/fuzz/fuzz.h"

#include "arch/unwind.h"
#include "arch/x86_64/trampoline.h"

static struct code code_of(struct input input)
{
    struct code code = {.length = MIN(input.size, MAX_INSTRUCTION_LENGTH)};

    take_bytes(&input, code.bytes, code.length);
    return code;
}

static void displace(const struct text *text, struct code code, remote_addr slot)
{
    struct instruction instruction = {text->abi, text->address, code};
    struct registers registers = {0};

    if (!instruction_decode(&instruction))
        return;
    CHECK(instruction.code.length > 0 && instruction.code.length <= code.length);
    CHECK(instruction_displace(&instruction, slot).length <= SLOT_SIZE);
    if (instruction.is_emulated && !instruction_emulate(&instruction, NO_SUCH_TASK, &registers))
        CHECK(memcmp(&registers, &(struct registers){0}, sizeof registers) == 0);
}

static void recognize(const struct text *text, struct code code)
{
    struct frame_layout layout;
    struct stub stub;
    int64_t offset;

    arch_instruction_effect(text->abi, code, text->address);
    arch_signal_layout(text->abi, code, text->size % MAX_TRAMPOLINE_LENGTH, &layout);
    arch_ends_with_call(text->abi, code);
    arch_thread_offset_returned(text->abi, code, &offset);
    CHECK(arch_go_stack_check_length(text->abi, code) <= code.length);
    CHECK(arch_find_jumps(text).exit_count <= MAX_EXITS);
    arch_find_callee(text);
    for (size_t at = 0; arch_next_stub(text, &at, &stub);)
        CHECK(stub.jump - text->address < text->size);
}

static void check_trampoline(const struct trampoline *trampoline)
{
    CHECK(trampoline->size <= MAX_TRAMPOLINE && trampoline->point_count <= MAX_LANDINGS);
    CHECK(trampoline->entry - trampoline->start < trampoline->size);
}

static void detour(struct detoured_code code, remote_addr start)
{
    struct trampoline trampoline;
    uint8_t bytes[MAX_TRAMPOLINE];

    if (trampoline_build(&trampoline, bytes, &code, start))
        check_trampoline(&trampoline);
}

static void divert(const struct text *text, remote_addr start)
{
    const uint8_t *syscall = memmem(text->bytes, text->size, "\x0f\x05", 2);
    size_t length = instruction_length(text->bytes, text->size);
    struct trampoline trampoline;
    uint8_t bytes[MAX_TRAMPOLINE];

    if (trampoline_move_prologue(&trampoline, bytes, text, text->size / 2, start))
        check_trampoline(&trampoline);
    if (length > 0)
        detour((struct detoured_code){text->address, text->bytes, length, .hook = 1}, start);
    if (!syscall)
        return;

    struct approach approach = approach_find(text, text->address + (syscall - text->bytes));
    for (size_t i = 0; i < approach.count; i++) {
        const uint8_t *first = text->bytes + (approach.steps[i].address - text->address);
        detour((struct detoured_code){approach.steps[i].address, first, syscall + 2 - first},
               start);
    }
}

void fuzz(struct input input)
{
    const struct abi *abi = take_abi(&input);
    remote_addr address = take_number(&input, abi->word_size == 8 ? 5 : 4);
    remote_addr place = address + extend(take_number(&input, 4), 4, true);
    struct text text = {abi, input.bytes, input.size, address, address + MIN_PAGE_SIZE};

    displace(&text, code_of(input), place);
    recognize(&text, code_of(input));
    if (abi == abis)
        divert(&text, place);
}
