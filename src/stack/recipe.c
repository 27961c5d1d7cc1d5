#include "stack/recipe.h"

#include <dwarf.h>
#include <string.h>

/* Making recipes. */

/* A copy that gives a value. If it gave a place in memory, the value is what is there. */
static struct expression keep(struct arena *arena, const Dwarf_Op *operations, size_t count,
                              bool is_place)
{
    Dwarf_Op *copy = arena_alloc(arena, (count + 1) * sizeof *copy);

    memcpy(copy, operations, count * sizeof *copy);
    copy[count] = (Dwarf_Op){.atom = DW_OP_deref};
    return (struct expression){copy, count + is_place};
}

static struct recipe *finish(struct arena *arena, const struct recipe *head,
                             const struct rule *rules)
{
    struct recipe *recipe = arena_alloc(arena, sizeof *head + head->count * sizeof *rules);

    *recipe = *head;
    memcpy(recipe->rules, rules, head->count * sizeof *rules);
    return recipe;
}

static bool is_in_memory(const Dwarf_Op *last)
{
    return last->atom != DW_OP_stack_value && last->atom != DW_OP_regx;
}

/* libdw's defaults call some preserved registers undefined, so that counts only for the return
 * address. Nor does it know the default for the stack pointer on every CPU. */
struct recipe *recipe_from_row(struct arena *arena, const struct abi *abi, Dwarf_Frame *row)
{
    static const Dwarf_Op frame_address = {.atom = DW_OP_call_frame_cfa};
    struct register_numbers numbers = arch_register_numbers(abi);
    struct rule rules[MAX_FRAME_REGISTERS];
    struct recipe head = {0};
    Dwarf_Op *operations, room[3];
    size_t count;

    head.return_column = (unsigned)dwarf_frame_info(row, NULL, NULL, &head.is_signal_frame);
    if (head.return_column >= numbers.count || dwarf_frame_cfa(row, &operations, &count) != 0)
        return NULL;
    if (count > 0)
        head.frame_address = keep(arena, operations, count, false);

    for (unsigned i = 0; i < numbers.count; i++) {
        if (dwarf_frame_register(row, (int)i, room, &operations, &count) != 0)
            return NULL;
        if (count > 0)
            rules[head.count++] = (struct rule){
                i, keep(arena, operations, count, is_in_memory(&operations[count - 1]))};
        else if (i == numbers.stack_pointer)
            rules[head.count++] = (struct rule){i, {&frame_address, 1}};
        else if (i == head.return_column)
            head.is_root = operations != NULL;
    }
    return finish(arena, &head, rules);
}

struct recipe *recipe_from_layout(struct arena *arena, const struct abi *abi,
                                  const struct frame_layout *layout)
{
    struct register_numbers numbers = arch_register_numbers(abi);
    struct recipe head = {.is_guess = true, .return_column = numbers.pc};
    struct rule rules[MAX_FRAME_REGISTERS];

    for (unsigned i = 0; i < numbers.count; i++) {
        struct origin origin = layout->origins[i];
        Dwarf_Op sum = {
            .atom = DW_OP_bregx, .number = origin.base, .number2 = (uint64_t)origin.offset};

        if (origin.kind == ORIGIN_UNKNOWN)
            rules[head.count++] = (struct rule){.subject = i};
        else if (origin.kind == ORIGIN_SAVED || origin.base != i || origin.offset != 0)
            rules[head.count++] =
                (struct rule){i, keep(arena, &sum, 1, origin.kind == ORIGIN_SAVED)};
    }
    return finish(arena, &head, rules);
}

/* Following them. libdw evaluates expressions only in libdwfl, which reads each file again for each
 * process. These are the operations that compilers and linkers put in unwind tables. */

struct machine {
    const struct abi *abi;
    const struct frame_registers *registers;
    struct stack_window *window;
    uint64_t frame_address;
    bool has_frame_address;
    bool missed_popped_value; /* it lay below the stack pointer, and could not be read */
    uint64_t values[8];
    size_t depth;
};

static bool push(struct machine *machine, uint64_t value)
{
    if (machine->depth == COUNT_OF(machine->values))
        return false;
    machine->values[machine->depth++] = extend(value, machine->abi->word_size, false);
    return true;
}

static bool pop(struct machine *machine, uint64_t *value)
{
    if (machine->depth == 0)
        return false;
    *value = machine->values[--machine->depth];
    return true;
}

static bool push_register(struct machine *machine, uint64_t number, uint64_t offset)
{
    return is_known(machine->registers, number) &&
           push(machine, machine->registers->values[number] + offset);
}

static bool window_has(const struct stack_window *window, remote_addr address, size_t size)
{
    return window->length >= size && address - window->start <= window->length - size;
}

static bool is_just_below_stack(const struct machine *machine, remote_addr address)
{
    enum { RED_ZONE = 128 };
    unsigned stack_pointer = arch_register_numbers(machine->abi).stack_pointer;

    return is_known(machine->registers, stack_pointer) &&
           machine->registers->values[stack_pointer] - address - 1 < RED_ZONE;
}

static bool push_memory(struct machine *machine, remote_addr address)
{
    struct stack_window *window = machine->window;
    size_t size = machine->abi->word_size;
    uint64_t value = 0;

    if (!window_has(window, address, size)) {
        window->start = address - address % sizeof window->bytes;
        window->length =
            window->view->read(window->view, window->start, window->bytes, sizeof window->bytes);
    }
    if (window_has(window, address, size)) {
        memcpy(&value, window->bytes + (address - window->start), size);
    } else if (!process_view_read(window->view, address, &value, size)) {
        machine->missed_popped_value = is_just_below_stack(machine, address);
        return false;
    }
    return push(machine, value);
}

static bool combine(struct machine *machine, uint8_t atom)
{
    uint64_t left, right;

    if (!pop(machine, &right) || !pop(machine, &left))
        return false;
    switch (atom) {
    case DW_OP_plus:
        return push(machine, left + right);
    case DW_OP_minus:
        return push(machine, left - right);
    case DW_OP_mul:
        return push(machine, left * right);
    case DW_OP_and:
        return push(machine, left & right);
    case DW_OP_shl:
        return right < 64 && push(machine, left << right);
    case DW_OP_ge:
        return push(machine, (int64_t)left >= (int64_t)right);
    default:
        return false;
    }
}

static bool operate(struct machine *machine, const Dwarf_Op *operation)
{
    uint64_t top;

    switch (operation->atom) {
    case DW_OP_lit0 ... DW_OP_lit31:
        return push(machine, operation->atom - DW_OP_lit0);
    case DW_OP_const1u ... DW_OP_consts:
        return push(machine, operation->number);
    case DW_OP_breg0 ... DW_OP_breg31:
        return push_register(machine, operation->atom - DW_OP_breg0, operation->number);
    case DW_OP_bregx:
        return push_register(machine, operation->number, operation->number2);
    case DW_OP_regx:
        return push_register(machine, operation->number, 0);
    case DW_OP_call_frame_cfa:
        return machine->has_frame_address && push(machine, machine->frame_address);
    case DW_OP_plus_uconst:
        return pop(machine, &top) && push(machine, top + operation->number);
    case DW_OP_deref:
        return pop(machine, &top) && push_memory(machine, top);
    case DW_OP_drop:
        return pop(machine, &top);
    case DW_OP_stack_value:
    case DW_OP_nop:
        return true;
    default:
        return combine(machine, operation->atom);
    }
}

static bool evaluate(struct machine *machine, struct expression expression, uint64_t *value)
{
    machine->depth = 0;
    machine->missed_popped_value = false;
    for (size_t i = 0; i < expression.count; i++)
        if (!operate(machine, &expression.operations[i]))
            return false;
    return pop(machine, value);
}

bool recipe_follow(const struct recipe *recipe, const struct abi *abi, struct stack_window *window,
                   struct frame_registers *registers)
{
    struct machine machine = {.abi = abi, .registers = registers, .window = window};
    struct frame_registers caller = *registers;
    unsigned pc = arch_register_numbers(abi).pc;

    /* The program counter never keeps its value. */
    set_known(&caller, pc, false);
    machine.has_frame_address = evaluate(&machine, recipe->frame_address, &machine.frame_address);
    for (const struct rule *rule = recipe->rules; rule < recipe->rules + recipe->count; rule++) {
        bool found = evaluate(&machine, rule->value, &caller.values[rule->subject]);

        /* In an epilogue, GCC's tables still give the place that a register has been popped from,
         * and a sample's copy of the stack does not reach that. */
        if (!machine.missed_popped_value)
            set_known(&caller, rule->subject, found);
    }
    if (!is_known(&caller, recipe->return_column))
        return false;
    caller.values[pc] = caller.values[recipe->return_column];
    set_known(&caller, pc, true);
    *registers = caller;
    return true;
}
