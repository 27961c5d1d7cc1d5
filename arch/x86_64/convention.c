#include "arch/convention.h"

const struct convention *arch_convention(const struct abi *abi)
{
    static const struct convention wide = {
        .registers = {5, 4, 1, 2, 8, 9}, /* rdi, rsi, rdx, rcx, r8, r9 */
        .register_count = 6,
        .first_float_register = 17,
        .largest_register_result = 16,
        .result_address_is_argument = true,
    };
    static const struct convention narrow = {
        .result_address_is_argument = true,
        .varies_for_local_functions = true,
    };

    return abi->word_size == sizeof(uint64_t) ? &wide : &narrow;
}
