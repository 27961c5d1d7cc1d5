/* The operators of the description language, shared by constant folding and the decoder. */
#ifndef DESC_ARITHMETIC_H
#define DESC_ARITHMETIC_H

#include "desc/desc.h"

/* The integer of size bytes in the low end of bits, signed if traits has TYPE_SIGNED. */
static inline exact_int exact_from_bits(uint64_t bits, size_t size, uint32_t traits)
{
    bits = extend(bits, size, traits & TYPE_SIGNED);
    return traits & TYPE_SIGNED ? (exact_int)(int64_t)bits : (exact_int)bits;
}

/* Applies a unary or binary operator. Operands come from traced programs, so nothing traps:
 * results wrap, and division by zero gives zero. */
exact_int arithmetic_apply(enum expr_op op, exact_int a, exact_int b);

#endif
