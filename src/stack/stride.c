/* A recipe can say one thing in many ways, so it is not read but tried: on registers that lie far
 * apart, and a memory in which each word tells its own address. */
#include "stack/stride.h"

#include "stack/recipe.h"

#define STACK_POINTER UINT64_C(0x100000000008)
#define FRAME_POINTER UINT64_C(0x200000000008)
#define LOADED (UINT64_C(1) << 62)

static size_t read_addresses(const struct process_view *view UNUSED, remote_addr address,
                             void *bytes, size_t size)
{
    uint64_t word = address + LOADED;

    if (size != sizeof word)
        return 0;
    memcpy(bytes, &word, size);
    return size;
}

struct stride stride_of(const struct recipe *recipe, const struct abi *abi)
{
    struct register_numbers numbers = arch_register_numbers(abi);
    struct frame_registers registers = frame_at(abi, 0, STACK_POINTER).registers;
    struct process_view view = {.read = read_addresses};
    struct stack_window window = {.view = &view};

    if (!recipe || recipe->is_root)
        return (struct stride){.kind = STRIDE_END};
    registers.values[numbers.frame_pointer] = FRAME_POINTER;
    set_known(&registers, numbers.frame_pointer, true);
    if (recipe->is_signal_frame || !recipe_follow(recipe, abi, &window, &registers))
        return (struct stride){.kind = STRIDE_NONE};

    uint64_t top = registers.values[numbers.stack_pointer];
    uint64_t frame_pointer = registers.values[numbers.frame_pointer];
    bool is_framed = top >= FRAME_POINTER;
    uint64_t distance = top - (is_framed ? FRAME_POINTER : STACK_POINTER);
    bool is_saved = is_known(&registers, numbers.frame_pointer) && frame_pointer != FRAME_POINTER;
    uint64_t depth = is_saved ? top + LOADED - frame_pointer : 0;

    if (distance > INT32_MAX || depth > INT16_MAX ||
        registers.values[numbers.pc] != top - abi->word_size + LOADED)
        return (struct stride){.kind = STRIDE_NONE};
    return (struct stride){(int32_t)distance, (int16_t)-depth,
                           is_framed ? STRIDE_FROM_FRAME_POINTER : STRIDE_FROM_STACK_POINTER,
                           recipe->is_guess};
}
