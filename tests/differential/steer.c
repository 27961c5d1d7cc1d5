/* Runs the expressions of a description forwards and backwards, so that a length fits its buffer
 * and a selector picks the chosen branch. Where that fails, the call is only a stranger one. */
#include "generator.h"

/* An integer that an expression reads. */
struct cell {
    struct spot spot;
    size_t size;
    uint32_t traits;
};

static struct spot spot_at(struct generator *generator, remote_addr address)
{
    for (size_t i = 0; i < generator->slot_count; i++) {
        struct object *object = &generator->slots[i];
        if (object->address && !object->at_exit && address - object->address < object->size)
            return (struct spot){object, address - object->address};
    }
    return (struct spot){0};
}

/* The cell has no object if the expression is not a plain read. */
static struct cell cell_of(struct generator *generator, const struct frame *frame,
                           const struct expr *expr)
{
    switch (expr->op) {
    case EXPR_FIELD:
        return (struct cell){spot_offset(frame->record, expr->number), expr->size, expr->traits};
    case EXPR_LOAD: {
        remote_addr base = (remote_addr)expr_value(generator, frame, expr->a);
        return (struct cell){spot_at(generator, base + expr->number), expr->size, expr->traits};
    }
    case EXPR_SELF:
        return (struct cell){frame->record, frame->whole->size, frame->whole->traits};
    case EXPR_RESULT:
        return (struct cell){{&generator->result, 0}, generator->abi->word_size, TYPE_SIGNED};
    default:
        return (struct cell){0};
    }
}

exact_int expr_value(struct generator *generator, const struct frame *frame,
                     const struct expr *expr)
{
    if (!expr)
        return 0;

    struct cell cell = cell_of(generator, frame, expr);
    if (cell.spot.object)
        return exact_from_bits(spot_load(cell.spot, cell.size, cell.traits), cell.size,
                               cell.traits);

    exact_int a = expr_value(generator, frame, expr->a), b = expr_value(generator, frame, expr->b);
    switch (expr->op) {
    case EXPR_NUMBER:
        return exact_from_bits(expr->number, sizeof expr->number, expr->traits);
    case EXPR_CAST:
        return exact_from_bits((uint64_t)a, expr->size, expr->traits);
    case EXPR_PARAMETER:
        return (int64_t)expr_value(generator, frame->caller,
                                   frame->applied->arguments[expr->number]);
    case EXPR_AT_ENTRY:
        return a;
    case EXPR_READABLE:
        return true;
    case EXPR_CHOOSE:
        return a ? b : expr_value(generator, frame, expr->c);
    case EXPR_LOGICAL_AND:
        return a && b;
    case EXPR_LOGICAL_OR:
        return a || b;
    default:
        return expr->op >= EXPR_NOT ? arithmetic_apply(expr->op, a, b) : 0;
    }
}

static void steer_bits(struct generator *generator, const struct frame *frame,
                       const struct expr *expr, uint64_t wanted, uint64_t mask);

/* Holds the second operand as it is, and solves for the first. */
static void steer_operand(struct generator *generator, const struct frame *frame,
                          const struct expr *expr, uint64_t wanted, uint64_t mask)
{
    uint64_t b = (uint64_t)expr_value(generator, frame, expr->b);

    switch (expr->op) {
    case EXPR_AND:
        mask &= b;
        break;
    case EXPR_ADD:
        wanted -= b;
        break;
    case EXPR_SUBTRACT:
        wanted += b;
        break;
    case EXPR_MULTIPLY:
        wanted /= MAX(b, 1);
        break;
    case EXPR_DIVIDE:
        wanted = wanted * b + (odd(generator) ? random_below(generator, b) : 0);
        break;
    case EXPR_SHIFT_RIGHT:
        wanted <<= b % 64;
        mask <<= b % 64;
        break;
    case EXPR_SHIFT_LEFT:
        wanted >>= b % 64;
        mask >>= b % 64;
        break;
    default:
        break;
    }
    steer_bits(generator, frame, expr->a, wanted, mask);
}

static void steer_bits(struct generator *generator, const struct frame *frame,
                       const struct expr *expr, uint64_t wanted, uint64_t mask)
{
    struct cell cell = cell_of(generator, frame, expr);

    if (cell.spot.object) {
        spot_store(cell.spot, cell.size, cell.traits, wanted, mask);
        spot_pin(cell.spot, cell.size, cell.traits, mask);
    } else if (expr->op == EXPR_PARAMETER) {
        steer_bits(generator, frame->caller, frame->applied->arguments[expr->number], wanted, mask);
    } else if (expr->op == EXPR_CAST) {
        steer_bits(generator, frame, expr->a, wanted, extend(mask, expr->size, false));
    } else if (expr->op == EXPR_CHOOSE) {
        steer_bits(generator, frame, expr_value(generator, frame, expr->a) ? expr->b : expr->c,
                   wanted, mask);
    } else if (expr->op == EXPR_MIN || expr->op == EXPR_MAX) {
        steer_bits(generator, frame, expr->a, wanted, mask);
        steer_bits(generator, frame, expr->b, odd(generator) ? wanted / 2 : wanted, mask);
    } else if (expr->op == EXPR_NOT || expr->op == EXPR_LOGICAL_AND ||
               expr->op == EXPR_LOGICAL_OR || expr->op >= EXPR_EQUAL) {
        steer_condition(generator, frame, expr, wanted != 0);
    } else if (expr->a && expr->op != EXPR_LOAD && expr->op != EXPR_READABLE) {
        steer_operand(generator, frame, expr, wanted, mask);
    }
}

void steer(struct generator *generator, const struct frame *frame, const struct expr *expr,
           uint64_t wanted)
{
    steer_bits(generator, frame, expr, wanted, UINT64_MAX);
}

/* Aims at the very edge of the comparison. */
static void steer_comparison(struct generator *generator, const struct frame *frame,
                             const struct expr *expr, bool wanted)
{
    exact_int edge = expr_value(generator, frame, expr->b);

    for (int step = -1; step <= 1; step++)
        if (arithmetic_apply(expr->op, edge + step, edge) == wanted &&
            (step == 0 || arithmetic_apply(expr->op, edge, edge) != wanted))
            steer(generator, frame, expr->a, (uint64_t)(edge + step));
}

void steer_condition(struct generator *generator, const struct frame *frame,
                     const struct expr *expr, bool wanted)
{
    if ((expr_value(generator, frame, expr) != 0) == wanted)
        return;
    if (expr->op == EXPR_NOT) {
        steer_condition(generator, frame, expr->a, !wanted);
    } else if (expr->op == EXPR_LOGICAL_AND || expr->op == EXPR_LOGICAL_OR) {
        bool both = wanted == (expr->op == EXPR_LOGICAL_AND), first = chance(generator, 50);
        if (both || first)
            steer_condition(generator, frame, expr->a, wanted);
        if (both || !first)
            steer_condition(generator, frame, expr->b, wanted);
    } else if (expr->op >= EXPR_EQUAL && expr->op <= EXPR_GREATER_OR_EQUAL) {
        steer_comparison(generator, frame, expr, wanted);
    } else {
        steer(generator, frame, expr, !wanted ? 0 : expr->op == EXPR_AND ? UINT64_MAX : 1);
    }
}
