/* The interpreter of capture plans. The program's memory is read through volatile pointers, which
 * also keeps the compiler from making a loop into a call of memcpy or a string instruction. */
#include "fast/agent/steps.h"

enum { PAGE_BYTES = 4096, WORD = sizeof(uint64_t), FLOAT_REGISTERS = 8, MAX_ERRNO = 4095 };

typedef uint64_t loose_u64 __attribute__((aligned(1), may_alias));
typedef uint32_t loose_u32 __attribute__((aligned(1), may_alias));

#define AT(type, address) (*(const volatile type *)(uintptr_t)(address))

static inline uint64_t lesser(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t padded(uint64_t size)
{
    return (size + PIECE_ALIGNMENT - 1) & -(uint64_t)PIECE_ALIGNMENT;
}

/* The most bytes that another piece can hold, its padding included. */
static inline uint64_t room(const struct capture *capture)
{
    uint64_t left = (uint64_t)(capture->limit - capture->next) & -(uint64_t)PIECE_ALIGNMENT;

    return left > sizeof(struct piece) ? left - sizeof(struct piece) : 0;
}

static inline uint8_t *next_bytes(const struct capture *capture)
{
    return capture->next + sizeof(struct piece);
}

/* Keeps what has been written at next_bytes. */
static inline void add_piece(struct capture *capture, uint64_t address, uint64_t size)
{
    struct piece *piece = (struct piece *)capture->next;

    piece->address = address;
    piece->size = size;
    capture->next = piece->bytes + padded(size);
}

static inline void copy_directly(uint8_t *bytes, uint64_t address, uint64_t size)
{
    uint64_t done = 0;

    for (; done + WORD <= size; done += WORD)
        *(loose_u64 *)(bytes + done) = AT(loose_u64, address + done);
    for (; done < size; done++)
        bytes[done] = AT(uint8_t, address + done);
}

static inline bool copy(struct capture *capture, uint64_t address, uint64_t size, uint64_t *bounds)
{
    uint8_t *bytes = next_bytes(capture);

    bounds[0] = (uintptr_t)bytes;
    bounds[1] = bounds[0] + size;
    if (size == 0)
        return true;
    if (size > room(capture))
        return false;
    if (capture->may_fault)
        copy_directly(bytes, address, size);
    else if (capture_read_carefully(bytes, address, size) != size)
        return false;
    add_piece(capture, address, size);
    return true;
}

static bool recall(const struct capture *capture, uint64_t address, uint64_t size, uint64_t *bounds)
{
    bounds[0] = bounds[1] = 0;
    for (const uint8_t *at = capture->entry; size > 0 && at < capture->entry_end;) {
        const struct piece *piece = (const struct piece *)at;
        uint64_t offset = address - piece->address;

        if (offset < piece->size && size <= piece->size - offset) {
            bounds[0] = (uintptr_t)piece->bytes + offset;
            bounds[1] = bounds[0] + size;
            return true;
        }
        at = piece->bytes + padded(piece->size);
    }
    return size == 0;
}

/* Copies up to the first NUL, and perhaps a little more. Returns the offset of that NUL, or size.
 */
static inline uint64_t copy_to_nul(uint8_t *bytes, uint64_t address, uint64_t size)
{
    const uint64_t ones = UINT64_MAX / 0xff;
    uint64_t done = 0;

    for (; done + WORD <= size; done += WORD) {
        uint64_t word = *(loose_u64 *)(bytes + done) = AT(loose_u64, address + done);
        uint64_t zeros = (word - ones) & ~word & ones << 7;
        if (zeros)
            return done + (uint64_t)__builtin_ctzll(zeros) / 8;
    }
    while (done < size && (bytes[done] = AT(uint8_t, address + done)))
        done++;
    return done;
}

/* A page at a time, since the one after the string's end may not be there. */
static bool copy_string(struct capture *capture, uint64_t address, uint64_t limit)
{
    uint64_t done = 0, most = room(capture);

    while (done < limit) {
        uint8_t *bytes = next_bytes(capture) + done;
        uint64_t from = address + done;
        uint64_t size = lesser(lesser(limit, most) - done, PAGE_BYTES - from % PAGE_BYTES);

        if (size == 0 || (!capture->may_fault && capture_read_carefully(bytes, from, size) != size))
            return false;

        uint64_t length = copy_to_nul(bytes, capture->may_fault ? from : (uintptr_t)bytes, size);
        done += lesser(length + 1, size);
        if (length < size)
            break;
    }
    if (done > 0)
        add_piece(capture, address, done);
    return true;
}

static bool copy_floats(struct capture *capture)
{
    const size_t size = FLOAT_REGISTERS * sizeof(uint64_t);

    if (room(capture) < size)
        return false;
    capture_floats((uint64_t *)next_bytes(capture));
    add_piece(capture, PIECE_FLOATS, size);
    return true;
}

static bool copy_errno(struct capture *capture)
{
    if (room(capture) < sizeof(int) || !capture_errno(capture, (int *)next_bytes(capture)))
        return false;
    add_piece(capture, PIECE_ERRNO, sizeof(int));
    return true;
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

bool capture_run(const struct step *steps, struct capture *capture)
{
    uint64_t registers[REGISTER_COUNT];

#pragma GCC unroll 6
    for (size_t i = 0; i < CAPTURE_ARGUMENTS; i++)
        registers[i] = AT(uint64_t, &capture->arguments[i]);
    registers[REGISTER_ZERO] = 0;
    registers[REGISTER_ALL_ONES] = UINT64_MAX;
    registers[REGISTER_STACK_POINTER] = capture->stack_pointer;
    registers[REGISTER_RESULT] = capture->result;
    registers[REGISTER_ERROR] = -capture->result <= MAX_ERRNO ? -capture->result : 0;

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
