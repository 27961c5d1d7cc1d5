#include "desc/arithmetic.h"

typedef unsigned __int128 wrapping_int;

exact_int arithmetic_apply(enum expr_op op, exact_int a, exact_int b)
{
    switch (op) {
    case EXPR_NOT:
        return !a;
    case EXPR_COMPLEMENT:
        return ~a;
    case EXPR_NEGATE:
        return (exact_int)(0 - (wrapping_int)a);
    case EXPR_LOGICAL_AND:
        return a && b;
    case EXPR_LOGICAL_OR:
        return a || b;
    case EXPR_ADD:
        return (exact_int)((wrapping_int)a + (wrapping_int)b);
    case EXPR_SUBTRACT:
        return (exact_int)((wrapping_int)a - (wrapping_int)b);
    case EXPR_MULTIPLY:
        return (exact_int)((wrapping_int)a * (wrapping_int)b);
    case EXPR_DIVIDE:
        return b > 0 ? a / b : 0;
    case EXPR_REMAINDER:
        return b > 0 ? a % b : 0;
    case EXPR_SHIFT_LEFT:
        return (exact_int)((wrapping_int)a << (b & 127));
    case EXPR_SHIFT_RIGHT:
        return a >> (b & 127);
    case EXPR_AND:
        return a & b;
    case EXPR_OR:
        return a | b;
    case EXPR_XOR:
        return a ^ b;
    case EXPR_EQUAL:
        return a == b;
    case EXPR_UNEQUAL:
        return a != b;
    case EXPR_LESS:
        return a < b;
    case EXPR_LESS_OR_EQUAL:
        return a <= b;
    case EXPR_GREATER:
        return a > b;
    case EXPR_GREATER_OR_EQUAL:
        return a >= b;
    case EXPR_MIN:
        return MIN(a, b);
    case EXPR_MAX:
        return MAX(a, b);
    default:
        abort();
    }
}
