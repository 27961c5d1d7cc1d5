/* Evaluates the expressions of a description against one call. */
#include "decode/decoder.h"

struct evaluator {
    struct decoder *decoder;
    const struct scope *scope;
    enum phase phase; /* at which memory is read */
    enum evaluation outcome;
};

static exact_int give_up(struct evaluator *evaluator, enum evaluation why)
{
    if (evaluator->outcome == EVALUATED)
        evaluator->outcome = why;
    return 0;
}

static exact_int load(struct evaluator *evaluator, const struct expr *expr, remote_addr base)
{
    struct place place = place_at(base + expr->number, evaluator->phase);

    if (evaluator->outcome != EVALUATED || base == 0)
        return give_up(evaluator, EVALUATION_FAILED);
    if (place_is_pending(evaluator->decoder, place))
        return give_up(evaluator, EVALUATION_PENDING);
    place_load_some(evaluator->decoder, &place, expr->size);
    if (place.size < expr->size)
        return give_up(evaluator, EVALUATION_FAILED);
    return place_integer(place, 0, expr->size, expr->traits);
}

static bool is_readable(struct evaluator *evaluator, remote_addr address, uint64_t size)
{
    struct place place = place_at(address, evaluator->phase);

    if (place_is_pending(evaluator->decoder, place))
        return give_up(evaluator, EVALUATION_PENDING);
    place_load_some(evaluator->decoder, &place, size);
    return place.size >= size;
}

static exact_int of_call(struct evaluator *evaluator, enum expr_op op)
{
    const struct decoder *decoder = evaluator->decoder;
    const struct call *call = decoder->call;

    if (!call)
        return give_up(evaluator, EVALUATION_FAILED);
    if (op == EXPR_STACK_POINTER)
        return call->stack_pointer;
    if (decoder->phase == PHASE_ENTRY)
        return give_up(evaluator, EVALUATION_PENDING);
    if (op == EXPR_FAILED)
        return decoder->failed;
    if (op == EXPR_ERRNO)
        return call->error;

    /* The upper half of a function's result register is garbage when it returns an int. */
    const struct type *result = call->library ? call->desc->signature->result : NULL;
    return result ? exact_from_bits(call->result, result->size, result->traits)
                  : exact_from_bits(call->result, decoder->abi->word_size, TYPE_SIGNED);
}

static exact_int compute(struct evaluator *evaluator, const struct expr *expr);

static exact_int compute_at_entry(struct evaluator *evaluator, const struct expr *expr)
{
    enum phase phase = evaluator->phase;

    evaluator->phase = PHASE_ENTRY;
    exact_int result = compute(evaluator, expr);
    evaluator->phase = phase;
    return result;
}

static exact_int compute(struct evaluator *evaluator, const struct expr *expr)
{
    const struct scope *scope = evaluator->scope;

    switch (expr->op) {
    case EXPR_NUMBER:
        return exact_from_bits(expr->number, sizeof expr->number, expr->traits);
    case EXPR_FIELD:
        return place_integer(scope->record, expr->number, expr->size, expr->traits);
    case EXPR_LOAD:
        return load(evaluator, expr, (remote_addr)compute(evaluator, expr->a));
    case EXPR_CAST:
        return exact_from_bits((uint64_t)compute(evaluator, expr->a), expr->size, expr->traits);
    case EXPR_PARAMETER:
        return (int64_t)scope->parameters[expr->number];
    case EXPR_SELF:
        return scope->self;
    case EXPR_RESULT:
    case EXPR_FAILED:
    case EXPR_ERRNO:
    case EXPR_STACK_POINTER:
        return of_call(evaluator, expr->op);
    case EXPR_VERBOSE:
        return evaluator->decoder->options->verbose;
    case EXPR_RAW:
        return evaluator->decoder->options->constants == CONSTANTS_RAW;
    case EXPR_AT_ENTRY:
        return compute_at_entry(evaluator, expr->a);
    case EXPR_READABLE: {
        remote_addr address = (remote_addr)compute(evaluator, expr->a);
        return is_readable(evaluator, address, (uint64_t)compute(evaluator, expr->b));
    }
    case EXPR_CHOOSE:
        return compute(evaluator, compute(evaluator, expr->a) ? expr->b : expr->c);
    case EXPR_LOGICAL_AND:
        return compute(evaluator, expr->a) && compute(evaluator, expr->b);
    case EXPR_LOGICAL_OR:
        return compute(evaluator, expr->a) || compute(evaluator, expr->b);
    default: {
        exact_int a = compute(evaluator, expr->a);
        return arithmetic_apply(expr->op, a, expr->b ? compute(evaluator, expr->b) : 0);
    }
    }
}

enum evaluation evaluate(struct decoder *decoder, const struct expr *expr,
                         const struct scope *scope, exact_int *result)
{
    struct evaluator evaluator = {decoder, scope, scope->record.phase, EVALUATED};

    /* These two are the length of nearly every buffer. */
    if (expr->op == EXPR_FIELD)
        *result = place_integer(scope->record, expr->number, expr->size, expr->traits);
    else if (expr->op == EXPR_RESULT)
        *result = of_call(&evaluator, expr->op);
    else
        *result = compute(&evaluator, expr);
    return evaluator.outcome;
}
