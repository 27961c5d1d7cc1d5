/* Reads where a parameter is at its function's entry. */
#include "prototype/dwarf/reading.h"

#include "arch/convention.h"

static struct slot in_register(const struct abi *abi, uint64_t number)
{
    const struct convention *convention = arch_convention(abi);
    uint64_t float_index = number - convention->first_float_register;

    for (uint32_t i = 0; i < convention->register_count; i++)
        if (convention->registers[i] == number)
            return (struct slot){SLOT_WORDS, i * abi->word_size};
    if (float_index < abi->float_registers)
        return (struct slot){SLOT_FLOATS, (uint32_t)(float_index * sizeof(uint64_t))};
    return (struct slot){.kind = SLOT_OTHER};
}

/* The canonical frame address is where the stack's arguments begin. Any other frame base is a
 * register that the prologue has yet to set. */
static struct slot in_frame(const struct abi *abi, Dwarf_Die *function, int64_t offset)
{
    uint32_t in_registers = arch_convention(abi)->register_count * abi->word_size;
    Dwarf_Attribute attribute;
    Dwarf_Op *base;
    size_t length;

    if (dwarf_getlocation(dwarf_attr(function, DW_AT_frame_base, &attribute), &base, &length) !=
            0 ||
        length != 1 || base->atom != DW_OP_call_frame_cfa || offset > UINT16_MAX)
        return (struct slot){.kind = SLOT_UNKNOWN};
    if (offset < 0)
        return (struct slot){.kind = SLOT_SPILLED};
    return (struct slot){SLOT_WORDS, in_registers + (uint32_t)offset};
}

static struct slot slot_of(const struct abi *abi, Dwarf_Die *function, const Dwarf_Op *operation)
{
    if (operation->atom >= DW_OP_reg0 && operation->atom <= DW_OP_reg31)
        return in_register(abi, operation->atom - DW_OP_reg0);
    if (operation->atom == DW_OP_regx)
        return in_register(abi, operation->number);
    if (operation->atom == DW_OP_fbreg)
        return in_frame(abi, function, (int64_t)operation->number);
    return (struct slot){.kind = SLOT_UNKNOWN};
}

/* An empty range counts: a later one that begins at the entry too is of the variable after an
 * assignment that took no code. */
struct slot locate_parameter(const struct abi *abi, Dwarf_Die *function, Dwarf_Die *parameter,
                             uint64_t entry)
{
    Dwarf_Attribute attribute, *location = dwarf_attr(parameter, DW_AT_location, &attribute);
    Dwarf_Addr base, start, end;
    Dwarf_Op *operations;
    size_t length;
    ptrdiff_t next = 0;

    while (location && (next = dwarf_getlocations(location, next, &base, &start, &end, &operations,
                                                  &length)) > 0) {
        if (start != entry && (entry < start || entry >= end))
            continue;
        if (length == 1)
            return slot_of(abi, function, operations);
        break;
    }
    return (struct slot){.kind = SLOT_UNKNOWN};
}
