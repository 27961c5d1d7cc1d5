/* The interpreter of capture plans. */
#include "fast/agent/formatted.h"
#include "fast/agent/pieces.h"
#include "fast/agent/steps.h"

enum { MAX_ERRNO = 4095 };

static inline uint64_t error_of(const struct capture *capture)
{
    return -capture->result <= MAX_ERRNO ? -capture->result : 0;
}

static inline uint64_t load(uint64_t at, uint64_t end, uint64_t size)
{
    uint64_t number = 0;

    size = at < end ? lesser(size, end - at) : 0;
    if (size == sizeof(uint64_t))
        return AT(loose_u64, at);
    if (size == sizeof(uint32_t))
        return AT(loose_u32, at);
    while (size-- > 0)
        number = number << 8 | AT(uint8_t, at + size);
    return number;
}

static const struct step *choose_case(const struct step *steps, const struct step *cases,
                                      uint32_t count, uint64_t value)
{
    for (uint32_t low = 0, high = count; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (cases[middle].number == value)
            return steps + cases[middle].target;
        if (cases[middle].number < value)
            low = middle + 1;
        else
            high = middle;
    }
    return cases + count;
}

static int64_t apply_total(enum step_op op, int64_t a, int64_t b)
{
    switch (op) {
    case STEP_DIVIDE:
        return b > 0 ? a / b : 0;
    case STEP_REMAINDER:
        return b > 0 ? a % b : 0;
    case STEP_SHIFT_RIGHT:
        return a >> lesser(b & 127, 63);
    case STEP_AND:
        return a & b;
    case STEP_OR:
        return a | b;
    case STEP_XOR:
        return a ^ b;
    case STEP_EQUAL:
        return a == b;
    case STEP_UNEQUAL:
        return a != b;
    case STEP_LESS:
        return a < b;
    case STEP_LESS_OR_EQUAL:
        return a <= b;
    case STEP_GREATER:
        return a > b;
    case STEP_GREATER_OR_EQUAL:
        return a >= b;
    case STEP_MIN:
        return a < b ? a : b;
    default:
        return a > b ? a : b;
    }
}

/* As arithmetic_apply, but false if the result needs more than 64 bits. */
static bool apply(enum step_op op, int64_t a, int64_t b, int64_t *result)
{
    switch (op) {
    case STEP_ADD:
        return !__builtin_add_overflow(a, b, result);
    case STEP_SUBTRACT:
        return !__builtin_sub_overflow(a, b, result);
    case STEP_MULTIPLY:
        return !__builtin_mul_overflow(a, b, result);
    case STEP_SHIFT_LEFT:
        return (uint64_t)b < 63 && !__builtin_mul_overflow(a, INT64_C(1) << b, result);
    default:
        *result = apply_total(op, a, b);
        return true;
    }
}

/* Any step that goes on to the next one, other than a plain copy. */
static bool perform(const struct step *step, uint64_t a, uint64_t b, uint64_t *to,
                    struct capture *capture)
{
    unsigned unused = 64 - 8 * step->size;

    switch (step->op) {
    case STEP_GIVE_UP:
        return false;
    case STEP_REQUIRE_AT_MOST:
        return a <= b;
    case STEP_RECALL:
        return recall(capture, b, lesser(a, step->size), to);
    case STEP_COPY_STRING:
        return copy_string(capture, b, lesser(a, step->size));
    case STEP_COPY_FORMATTED:
        return copy_formatted(capture, a, step->size, b % NAMED_FLOAT, b / NAMED_FLOAT);
    case STEP_COPY_FLOATS:
        return copy_floats(capture);
    case STEP_COPY_ERRNO:
        return copy_errno(capture);
    case STEP_SET:
        *to = b;
        return true;
    case STEP_LOAD:
        *to = load(b, a, step->size);
        return true;
    case STEP_ZERO_EXTEND:
        *to = b << unused >> unused;
        return true;
    case STEP_SIGN_EXTEND:
        *to = (uint64_t)((int64_t)(b << unused) >> unused);
        return true;
    case STEP_SWAP_BYTES:
        *to = __builtin_bswap64(b) >> unused;
        return true;
    case STEP_IS_NETLINK:
        *to = capture_is_netlink((int)b);
        return true;
    default:
        return apply(step->op, (int64_t)a, (int64_t)b, (int64_t *)to);
    }
}

__attribute__((noinline)) static bool interpret(const struct step *steps, struct capture *capture)
{
    uint64_t registers[REGISTER_COUNT];

#pragma GCC unroll 6
    for (size_t i = 0; i < CAPTURE_ARGUMENTS; i++)
        registers[i] = AT(uint64_t, &capture->arguments[i]);
    registers[REGISTER_ZERO] = 0;
    registers[REGISTER_ALL_ONES] = UINT64_MAX;
    registers[REGISTER_STACK_POINTER] = capture->stack_pointer;
    registers[REGISTER_RESULT] = capture->result;
    registers[REGISTER_ERROR] = error_of(capture);

    for (const struct step *next = steps; next->op != STEP_END;) {
        const struct step *step = next++;
        uint64_t a = registers[step->a], b = registers[step->b] + step->number;

        if (step->op == STEP_JUMP_IF_EQUAL) {
            if (a == b)
                next = steps + step->target;
        } else if (step->op == STEP_COPY) {
            if (!copy(capture, b, lesser(a, step->size), &registers[step->to]))
                return false;
        } else if (step->op == STEP_JUMP_IF_UNEQUAL) {
            if (a != b)
                next = steps + step->target;
        } else if (step->op == STEP_SWITCH) {
            next = choose_case(steps, next, step->size, a);
        } else if (!perform(step, a, b, &registers[step->to], capture)) {
            return false;
        }
    }
    return true;
}

bool capture_run(const struct step *steps, struct capture *capture)
{
    if (steps->op != STEP_ONLY_COPY || !capture->may_fault)
        return interpret(steps + (steps->op == STEP_ONLY_COPY), capture);

    uint64_t address = capture->arguments[steps->b], bounds[2];
    uint64_t size = steps->a < CAPTURE_ARGUMENTS  ? capture->arguments[steps->a]
                    : steps->a == REGISTER_RESULT ? capture->result
                                                  : UINT64_MAX;

    if (address == 0 || (steps->to == REGISTER_ERROR && error_of(capture)))
        return true;
    return copy(capture, address, lesser(size, steps->size), bounds);
}
