/* Parses the named values of enums and flags. */
#include "desc/parse/parser.h"

#include "desc/arithmetic.h"

void define_constant(struct parser *parser, struct token name, exact_int value)
{
    const struct expr *old = dict_get(&parser->schema->constants, name.text);

    /* One name may belong to several sets, of different widths. */
    if (old && (uint32_t)old->number != (uint32_t)value)
        parser_fail(parser, name, "'%s' is already %#llx", name.text,
                    (unsigned long long)old->number);
    if (!old)
        dict_put(&parser->schema->constants, name.text, expr_number(parser, value));
}

/* An enum is kept sorted by value, and names of one value in the order written. */
static void add_constant(struct parser *parser, struct type *type, struct constant constant)
{
    struct constant *constants = parser_grow(parser, type->constants, type->count, sizeof constant);
    size_t at = type->count++;

    for (; type->kind == TYPE_ENUM && at > 0 && constants[at - 1].value > constant.value; at--)
        constants[at] = constants[at - 1];
    parser_spend(parser, type->count - at);
    constants[at] = constant;
    type->constants = constants;
}

static uint64_t fit(const struct type *type, exact_int value)
{
    return (uint64_t)exact_from_bits((uint64_t)value, type->size, type->traits);
}

/* NAME = value; NAME alone for one that is defined already; "any text" = value. */
static void parse_named_value(struct parser *parser, struct type *type, uint64_t field)
{
    bool applies = parse_abi_condition(parser);
    struct token name = parser->token;
    exact_int value;

    if (name.kind == TOKEN_WORD && !token_is(parser_peek_second(parser), "=")) {
        value = parse_constant(parser);
    } else {
        if (name.kind != TOKEN_STRING)
            parser_expect_name(parser);
        else
            parser_advance(parser);
        parser_expect(parser, "=");
        value = parse_constant(parser);
    }
    if (!applies)
        return;
    if (name.kind == TOKEN_WORD)
        define_constant(parser, name, exact_from_bits((uint64_t)value, type->size, type->traits));
    add_constant(parser, type, (struct constant){name.text, fit(type, value), field});
}

static void parse_include(struct parser *parser, struct type *type)
{
    struct token at = parser->token;
    const struct type *other = parse_type(parser);

    if (other->kind != TYPE_ENUM && other->kind != TYPE_FLAGS)
        parser_fail(parser, at, "'%s' has no constants", at.text);
    for (size_t i = 0, count = other->count; i < count; i++) {
        struct constant constant = other->constants[i];
        constant.value = fit(type, constant.value);
        add_constant(parser, type, constant);
    }
}

void parse_constants(struct parser *parser, struct type *type)
{
    parser_expect(parser, "{");
    while (parser_list_continues(parser, "}")) {
        if (parser_accept(parser, "include")) {
            parse_include(parser, type);
        } else if (type->kind == TYPE_FLAGS && parser_accept(parser, "field")) {
            uint64_t field = fit(type, parse_constant(parser));
            parser_expect(parser, "{");
            while (parser_list_continues(parser, "}"))
                parse_named_value(parser, type, field);
        } else {
            parse_named_value(parser, type, 0);
        }
    }
}
