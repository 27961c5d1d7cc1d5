/* Parses expressions, folds the constant ones, and binds names to members. */
#include "desc/parse/parser.h"

#include "desc/arithmetic.h"

struct operator_name {
    const char *text;
    enum expr_op op;
    int precedence;
};

static const struct operator_name binary_operators[] = {
    {"||", EXPR_LOGICAL_OR, 1},
    {"&&", EXPR_LOGICAL_AND, 2},
    {"|", EXPR_OR, 3},
    {"^", EXPR_XOR, 4},
    {"&", EXPR_AND, 5},
    {"==", EXPR_EQUAL, 6},
    {"!=", EXPR_UNEQUAL, 6},
    {"<", EXPR_LESS, 7},
    {"<=", EXPR_LESS_OR_EQUAL, 7},
    {">", EXPR_GREATER, 7},
    {">=", EXPR_GREATER_OR_EQUAL, 7},
    {"<<", EXPR_SHIFT_LEFT, 8},
    {">>", EXPR_SHIFT_RIGHT, 8},
    {"+", EXPR_ADD, 9},
    {"-", EXPR_SUBTRACT, 9},
    {"*", EXPR_MULTIPLY, 10},
    {"/", EXPR_DIVIDE, 10},
    {"%", EXPR_REMAINDER, 10},
    {0},
};

static const struct operator_name unary_operators[] = {
    {"!", EXPR_NOT, 0}, {"~", EXPR_COMPLEMENT, 0}, {"-", EXPR_NEGATE, 0}, {0}};

static const struct operator_name functions[] = {{"min", EXPR_MIN, 0},
                                                 {"max", EXPR_MAX, 0},
                                                 {"entry", EXPR_AT_ENTRY, 0},
                                                 {"readable", EXPR_READABLE, 0},
                                                 {0}};

static const struct operator_name variables[] = {
    {"self", EXPR_SELF, 0},        {"ret", EXPR_RESULT, 0},
    {"failed", EXPR_FAILED, 0},    {"errno", EXPR_ERRNO, 0},
    {"sp", EXPR_STACK_POINTER, 0}, {"verbose", EXPR_VERBOSE, 0},
    {"raw", EXPR_RAW, 0},          {0},
};

static const struct operator_name *find_operator(const struct operator_name *table,
                                                 struct token token)
{
    for (; table->text; table++)
        if (token_is(token, table->text))
            return table;
    return NULL;
}

static struct expr *expr_new(struct parser *parser, struct expr value)
{
    struct expr *expr = PARSER_NEW(parser, struct expr);

    *expr = value;
    return expr;
}

struct expr *expr_number(struct parser *parser, exact_int number)
{
    return expr_new(parser, (struct expr){.op = EXPR_NUMBER,
                                          .traits = number < 0 ? TYPE_SIGNED : 0,
                                          .number = (uint64_t)number});
}

static exact_int value_of(const struct expr *number)
{
    return number ? exact_from_bits(number->number, sizeof number->number, number->traits) : 0;
}

static const struct expr *apply(struct parser *parser, enum expr_op op, const struct expr *a,
                                const struct expr *b)
{
    if (op != EXPR_AT_ENTRY && op != EXPR_READABLE && op != EXPR_NETLINK && a->op == EXPR_NUMBER &&
        (!b || b->op == EXPR_NUMBER))
        return expr_number(parser, arithmetic_apply(op, value_of(a), value_of(b)));
    return expr_new(parser, (struct expr){.op = op, .a = a, .b = b});
}

static const struct expr *parse_reference(struct parser *parser, struct token name,
                                          bool dereference)
{
    struct reference *reference = PARSER_NEW(parser, struct reference);

    *reference = (struct reference){.dereference = dereference, .next = parser->references};
    PARSER_APPEND(parser, reference->path, reference->path_length, name);
    while (parser_accept(parser, "."))
        PARSER_APPEND(parser, reference->path, reference->path_length, parser_expect_name(parser));
    reference->expr = expr_new(parser, (struct expr){.op = EXPR_FIELD});
    parser->references = reference;
    return reference->expr;
}

static const struct expr *parse_function(struct parser *parser, enum expr_op op)
{
    const struct expr *a = parse_expr(parser), *b = NULL;

    if (op != EXPR_AT_ENTRY && op != EXPR_NETLINK) {
        parser_expect(parser, ",");
        b = parse_expr(parser);
    }
    parser_expect(parser, ")");
    return apply(parser, op, a, b);
}

static const struct expr *parse_name(struct parser *parser)
{
    struct token name = parser_expect_kind(parser, TOKEN_WORD, "an expression");
    const struct operator_name *known;

    if (token_is(name, "sizeof")) {
        parser_expect(parser, "(");
        uint32_t size = parse_type(parser)->size;
        parser_expect(parser, ")");
        return expr_number(parser, size);
    }
    if (parser->is_in_reads && token_is(name, "netlink") && parser_accept(parser, "("))
        return parse_function(parser, EXPR_NETLINK);
    if ((known = find_operator(functions, name)) && parser_accept(parser, "("))
        return parse_function(parser, known->op);
    if ((known = find_operator(variables, name)))
        return expr_new(parser, (struct expr){.op = known->op});
    for (unsigned i = 0; i < parser->parameter_count; i++)
        if (token_is(name, parser->parameters[i]))
            return expr_new(parser, (struct expr){.op = EXPR_PARAMETER, .number = i});

    const struct expr *constant = schema_find_constant(parser->schema, name.text);
    return constant ? constant : parse_reference(parser, name, false);
}

static const struct expr *parse_operand(struct parser *parser)
{
    const struct operator_name *unary = find_operator(unary_operators, parser->token);
    const struct expr *expr;

    parser_enter(parser);
    if (unary) {
        parser_advance(parser);
        expr = apply(parser, unary->op, parse_operand(parser), NULL);
    } else if (parser_accept(parser, "*")) {
        expr = parse_reference(parser, parser_expect_name(parser), true);
    } else if (parser_accept(parser, "(")) {
        expr = parse_expr(parser);
        parser_expect(parser, ")");
    } else if (parser->token.kind == TOKEN_NUMBER) {
        expr = expr_number(parser, parser_advance(parser).number);
    } else {
        expr = parse_name(parser);
    }
    parser_leave(parser);
    return expr;
}

static const struct expr *parse_binary(struct parser *parser, int above)
{
    const struct expr *left = parse_operand(parser);
    const struct operator_name *binary;

    while ((binary = find_operator(binary_operators, parser->token)) &&
           binary->precedence > above) {
        parser_advance(parser);
        left = apply(parser, binary->op, left, parse_binary(parser, binary->precedence));
    }
    return left;
}

const struct expr *parse_expr(struct parser *parser)
{
    const struct expr *condition = parse_binary(parser, 0);

    if (!parser_accept(parser, "?"))
        return condition;
    parser_enter(parser);
    const struct expr *if_true = parse_expr(parser);
    parser_expect(parser, ":");
    const struct expr *if_false = parse_expr(parser);
    parser_leave(parser);
    if (condition->op == EXPR_NUMBER)
        return condition->number ? if_true : if_false;
    return expr_new(parser,
                    (struct expr){.op = EXPR_CHOOSE, .a = condition, .b = if_true, .c = if_false});
}

static exact_int parse_folded(struct parser *parser)
{
    struct token at = parser->token;
    const struct expr *expr = parse_expr(parser);

    if (expr->op != EXPR_NUMBER)
        parser_fail(parser, at, "'%s' is not a known constant", at.text);
    return value_of(expr);
}

exact_int parse_constant(struct parser *parser)
{
    exact_int value = parse_folded(parser);

    while (parser_at_abi_name(parser)) {
        bool ours = token_is(parser_advance(parser), parser->schema->abi.name);
        exact_int other = parse_folded(parser);
        if (ours)
            value = other;
    }
    return value;
}

/* Where a member is found: how to read it, and what is there. */
struct binding {
    struct expr read;
    const struct type *type;
};

static void set_binding_type(struct binding *binding, const struct type *type)
{
    binding->type = type_underlying(type);
    binding->read.size = (uint16_t)MIN(binding->type->size, UINT16_MAX);
    binding->read.traits = binding->type->traits & (TYPE_SIGNED | TYPE_BIG_ENDIAN);
}

static void follow_pointer(struct parser *parser, struct binding *binding)
{
    binding->read = (struct expr){.op = EXPR_LOAD, .a = expr_new(parser, binding->read)};
    set_binding_type(binding, binding->type->inner);
}

/* The last of a name, since the arguments of a case follow those that it shares. */
static const struct member *find_member(struct parser *parser, const struct member *members,
                                        size_t count, struct token name)
{
    parser_spend(parser, count);
    while (count-- > 0)
        if (token_is(name, members[count].name))
            return &members[count];
    parser_fail(parser, name, "unknown name '%s'", name.text);
}

static void select_field(struct parser *parser, struct binding *binding, struct token name)
{
    if (binding->type->kind == TYPE_POINTER)
        follow_pointer(parser, binding);
    if (binding->type->kind != TYPE_STRUCT)
        parser_fail(parser, name, "'.%s' follows something that is not a struct", name.text);

    const struct member *field =
        find_member(parser, binding->type->members, binding->type->count, name);
    if (field->value)
        parser_fail(parser, name, "'%s' is computed, so only its own struct can use it", name.text);
    binding->read.number += field->offset;
    set_binding_type(binding, field->type);
}

static bool depends_on(struct parser *parser, const struct expr *expr, const struct expr *target)
{
    if (!expr || expr == target)
        return expr != NULL;
    parser_spend(parser, 1);
    parser_enter(parser);
    bool found = depends_on(parser, expr->a, target) || depends_on(parser, expr->b, target) ||
                 depends_on(parser, expr->c, target);
    parser_leave(parser);
    return found;
}

static void resolve(struct parser *parser, const struct reference *reference,
                    const struct member_list *members)
{
    struct token name = reference->path[0];
    const struct member *member = find_member(parser, members->items, members->count, name);
    struct binding binding = {.read = {.op = EXPR_FIELD, .number = member->offset}};

    if (member->value) {
        if (depends_on(parser, member->value, reference->expr))
            parser_fail(parser, name, "'%s' is computed from itself", name.text);
        binding.read = (struct expr){.op = EXPR_CAST, .a = member->value};
    }
    set_binding_type(&binding, member->type);
    for (size_t i = 1; i < reference->path_length; i++)
        select_field(parser, &binding, reference->path[i]);
    if (reference->dereference) {
        if (binding.type->kind != TYPE_POINTER)
            parser_fail(parser, name, "'%s' is not a pointer", name.text);
        follow_pointer(parser, &binding);
    }
    if (binding.read.size == 0 || binding.read.size > sizeof(uint64_t))
        parser_fail(parser, name, "'%s' is not an integer", name.text);
    *reference->expr = binding.read;
}

void resolve_references(struct parser *parser, const struct member_list *members)
{
    for (; parser->references; parser->references = parser->references->next)
        resolve(parser, parser->references, members);
}
