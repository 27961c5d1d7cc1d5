/* Plans the expressions of a description, as decode/evaluate.c computes them. */
#include "desc/arithmetic.h"
#include "fast/plan/planner.h"

static const struct operand open_operand = {.base = REGISTER_ZERO, .is_open = true};

static const uint8_t binary_steps[] = {
    [EXPR_ADD] = STEP_ADD,
    [EXPR_SUBTRACT] = STEP_SUBTRACT,
    [EXPR_MULTIPLY] = STEP_MULTIPLY,
    [EXPR_DIVIDE] = STEP_DIVIDE,
    [EXPR_REMAINDER] = STEP_REMAINDER,
    [EXPR_SHIFT_LEFT] = STEP_SHIFT_LEFT,
    [EXPR_SHIFT_RIGHT] = STEP_SHIFT_RIGHT,
    [EXPR_AND] = STEP_AND,
    [EXPR_OR] = STEP_OR,
    [EXPR_XOR] = STEP_XOR,
    [EXPR_EQUAL] = STEP_EQUAL,
    [EXPR_UNEQUAL] = STEP_UNEQUAL,
    [EXPR_LESS] = STEP_LESS,
    [EXPR_LESS_OR_EQUAL] = STEP_LESS_OR_EQUAL,
    [EXPR_GREATER] = STEP_GREATER,
    [EXPR_GREATER_OR_EQUAL] = STEP_GREATER_OR_EQUAL,
    [EXPR_MIN] = STEP_MIN,
    [EXPR_MAX] = STEP_MAX,
};

static struct operand no_value(struct planner *planner)
{
    jump(planner, planner->skip);
    return constant(0);
}

static bool is_natural(struct operand operand)
{
    return operand.is_unsigned || (is_constant(operand) && operand.number <= INT64_MAX);
}

/* Steps compute with int64_t, where the language has exact integers. */
static struct operand as_signed(struct planner *planner, struct operand operand)
{
    if (operand.is_unsigned && !(is_constant(operand) && operand.number <= INT64_MAX))
        emit(planner, STEP_REQUIRE_AT_MOST, 0, operand, constant(INT64_MAX), 0);
    operand.is_unsigned = false;
    return operand;
}

static exact_int constant_value(struct operand operand)
{
    return exact_from_bits(operand.number, sizeof operand.number,
                           operand.is_unsigned ? 0 : TYPE_SIGNED);
}

static struct operand plan_binary(struct planner *planner, enum expr_op op, struct operand a,
                                  struct operand b)
{
    if (a.is_open || b.is_open)
        return open_operand;
    if (is_constant(a) && is_constant(b)) {
        exact_int folded = arithmetic_apply(op, constant_value(a), constant_value(b));
        if (folded == (int64_t)folded)
            return constant((uint64_t)folded);
    }

    bool compares_bits = (op == EXPR_EQUAL || op == EXPR_UNEQUAL) && is_natural(a) && is_natural(b);
    if (op != EXPR_AND && !compares_bits) {
        a = as_signed(planner, a);
        b = as_signed(planner, b);
    }

    struct operand result = emit_value(planner, binary_steps[op], a, b, 0);
    result.is_unsigned = op == EXPR_AND && (a.is_unsigned || b.is_unsigned);
    return result;
}

static struct operand plan_truth(struct planner *planner, struct operand value, bool wanted)
{
    value.is_unsigned = false;
    return plan_binary(planner, wanted ? EXPR_UNEQUAL : EXPR_EQUAL, value, constant(0));
}

/* One way that a choice can go: an expression, or else the truth of it. */
struct outcome {
    const struct expr *expr;
    bool is_truth;
};

static struct operand plan_outcome(struct planner *planner, struct outcome outcome,
                                   const struct names *names)
{
    struct operand value = plan_expr(planner, outcome.expr, names);

    return outcome.is_truth ? plan_truth(planner, value, true) : value;
}

/* Returns false if the value is open, so that no register holds it. */
static bool plan_outcome_into(struct planner *planner, uint8_t to, struct outcome outcome,
                              const struct names *names)
{
    unsigned first_temporary = planner->next_register;
    struct operand value = plan_outcome(planner, outcome, names);

    if (!value.is_open)
        emit_set(planner, to, as_signed(planner, value));
    planner->next_register = first_temporary;
    return !value.is_open;
}

static void plan_reads_of(struct planner *planner, const struct expr *expr,
                          const struct names *names)
{
    REGION(planner);

    plan_expr(planner, expr, names);
}

static struct operand plan_choice(struct planner *planner, const struct expr *condition,
                                  struct outcome yes, struct outcome no, const struct names *names)
{
    struct operand chooser = plan_expr(planner, condition, names);

    if (is_constant(chooser))
        return plan_outcome(planner, chooser.number ? yes : no, names);
    if (chooser.is_open) {
        plan_reads_of(planner, yes.expr, names);
        plan_reads_of(planner, no.expr, names);
        return open_operand;
    }

    uint8_t to = registers_new(planner, 1);
    uint32_t otherwise = label_new(planner), end = label_new(planner);
    jump_if_equal(planner, chooser, constant(0), otherwise);
    bool is_known = plan_outcome_into(planner, to, yes, names);
    jump(planner, end);
    label_place(planner, otherwise);
    is_known &= plan_outcome_into(planner, to, no, names);
    label_place(planner, end);
    return is_known ? in_register(to) : open_operand;
}

static struct operand plan_logic(struct planner *planner, const struct expr *expr,
                                 const struct names *names)
{
    static const struct expr zero = {EXPR_NUMBER}, one = {EXPR_NUMBER, .number = 1};
    struct outcome second = {expr->b, true};

    return expr->op == EXPR_LOGICAL_AND
               ? plan_choice(planner, expr->a, second, (struct outcome){&zero}, names)
               : plan_choice(planner, expr->a, (struct outcome){&one}, second, names);
}

static struct operand plan_load(struct planner *planner, const struct expr *expr,
                                const struct names *names)
{
    struct operand base = plan_expr(planner, expr->a, names);
    struct site site = site_at(plus(base, expr->number), names->record.phase);

    skip_unless(planner, base);
    return site_integer(planner, site_load_all(planner, site, expr->size), expr->size,
                        expr->traits);
}

/* A plan gives up at a fault, so if it goes on, only NULL is unreadable. */
static struct operand plan_readable(struct planner *planner, const struct expr *expr,
                                    const struct names *names)
{
    struct operand address = plan_expr(planner, expr->a, names);
    struct operand size = plan_expr(planner, expr->b, names);
    uint32_t end = label_new(planner);

    jump_if_equal(planner, address, constant(0), end);
    site_load(planner, site_at(address, names->record.phase), size, SIZE_MAX);
    label_place(planner, end);

    struct operand is_empty = plan_truth(planner, size, false);
    struct operand is_there = plan_truth(planner, address, true);
    return is_constant(is_empty) && !is_empty.number
               ? is_there
               : plan_binary(planner, EXPR_OR, is_there, is_empty);
}

struct operand plan_failure(struct planner *planner)
{
    const struct expr *fails = planner->desc->signature->fails;

    if (!fails || planner->is_in_fails)
        return planner->is_function ? constant(0) : in_register(REGISTER_ERROR);

    uint32_t unknown = label_new(planner);
    planner->is_in_fails = true;
    struct operand failed =
        plan_expr_or_jump(planner, fails, &(struct names){.record = site_of_arguments()}, unknown);
    planner->is_in_fails = false;
    if (planner->labels.items[unknown].is_used) {
        label_place(planner, unknown);
        emit_bare(planner, STEP_GIVE_UP);
    }
    return failed;
}

static struct operand plan_ending(struct planner *planner, enum expr_op op)
{
    const struct type *result = planner->desc->signature->result;

    if (planner->phase == PHASE_ENTRY)
        return no_value(planner);
    if (op == EXPR_FAILED)
        return plan_truth(planner, plan_failure(planner), true);
    if (op == EXPR_ERRNO)
        return planner->is_function ? constant(0) : in_register(REGISTER_ERROR);
    if (planner->is_function && result)
        return plan_cast(planner, in_register(REGISTER_RESULT), result->size, result->traits);
    return in_register(REGISTER_RESULT);
}

static struct operand plan_operator(struct planner *planner, const struct expr *expr,
                                    const struct names *names)
{
    struct operand a = plan_expr(planner, expr->a, names);

    switch (expr->op) {
    case EXPR_CAST:
        return plan_cast(planner, a, expr->size, expr->traits);
    case EXPR_NETLINK:
        return emit_value(planner, STEP_IS_NETLINK, constant(0), a, 0);
    case EXPR_NOT:
        return plan_truth(planner, a, false);
    case EXPR_COMPLEMENT:
        return plan_binary(planner, EXPR_XOR, a, constant(UINT64_MAX));
    case EXPR_NEGATE:
        return plan_binary(planner, EXPR_SUBTRACT, constant(0), a);
    default:
        return plan_binary(planner, expr->op, a, plan_expr(planner, expr->b, names));
    }
}

struct operand plan_expr(struct planner *planner, const struct expr *expr,
                         const struct names *names)
{
    switch (expr->op) {
    case EXPR_NUMBER:
        return plan_cast(planner, constant(expr->number), sizeof expr->number, expr->traits);
    case EXPR_FIELD:
        return site_integer(planner, site_offset(names->record, expr->number), expr->size,
                            expr->traits);
    case EXPR_LOAD:
        return plan_load(planner, expr, names);
    case EXPR_PARAMETER:
        return names->parameters[expr->number];
    case EXPR_SELF:
        return names->self
                   ? site_integer(planner, names->record, names->self->size, names->self->traits)
                   : constant(0);
    case EXPR_RESULT:
    case EXPR_FAILED:
    case EXPR_ERRNO:
        return plan_ending(planner, expr->op);
    case EXPR_STACK_POINTER:
        return in_register(REGISTER_STACK_POINTER);
    case EXPR_VERBOSE:
        return planner->limits->verbose ? open_operand : constant(0);
    case EXPR_RAW:
        return open_operand;
    case EXPR_AT_ENTRY: {
        struct names earlier = *names;
        earlier.record.phase = PHASE_ENTRY;
        return plan_expr(planner, expr->a, &earlier);
    }
    case EXPR_READABLE:
        return plan_readable(planner, expr, names);
    case EXPR_CHOOSE:
        return plan_choice(planner, expr->a, (struct outcome){expr->b}, (struct outcome){expr->c},
                           names);
    case EXPR_LOGICAL_AND:
    case EXPR_LOGICAL_OR:
        return plan_logic(planner, expr, names);
    default:
        return plan_operator(planner, expr, names);
    }
}

struct operand plan_expr_or_jump(struct planner *planner, const struct expr *expr,
                                 const struct names *names, uint32_t no_value)
{
    uint32_t skip = planner->skip;

    planner->skip = no_value;
    struct operand value = plan_expr(planner, expr, names);
    planner->skip = skip;
    return value;
}
