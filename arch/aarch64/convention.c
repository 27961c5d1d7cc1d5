#include "arch/convention.h"

const struct convention *arch_convention(const struct abi *abi UNUSED)
{
    static const struct convention convention = {
        .registers = {0, 1, 2, 3, 4, 5, 6, 7},
        .register_count = 8,
        .first_float_register = 64,
        .largest_register_result = 16,
    };

    return &convention;
}
