/* What it takes to find a function's arguments from their C types. */
#ifndef ARCH_CONVENTION_H
#define ARCH_CONVENTION_H

#include "event/call.h"

struct convention {
    /* DWARF's numbers for the registers that hold arguments. The floating-point ones are
     * consecutive, and the ABI gives their count. */
    uint8_t registers[MAX_REGISTER_ARGUMENTS];
    unsigned register_count;
    unsigned first_float_register;

    /* A larger struct is returned in memory. The address of that is either an extra first argument,
     * or in a register of its own. */
    uint32_t largest_register_result;
    bool result_address_is_argument;

    /* Compilers give a function that is local to its file a faster convention, but no new name. */
    bool varies_for_local_functions;
};

const struct convention *arch_convention(const struct abi *abi);

#endif
