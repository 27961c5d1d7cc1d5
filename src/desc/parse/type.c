/* Parses the use of a type: a name, and the pointers, arrays and traits around it. */
#include "desc/parse/parser.h"

enum { MAX_FIXED_SIZE = 1 << 20 };

#define KIND(name) (1U << TYPE_##name)
#define NUMBERS (KIND(INTEGER) | KIND(ENUM) | KIND(FLAGS) | KIND(PARTS) | KIND(NOTATION))

/* A trait binds to the nearest type before it that is of one of its kinds. */
static const struct {
    const char *name;
    unsigned kinds;
    uint32_t trait;
    enum role role;
} traits[] = {
    {"signed", NUMBERS | KIND(EXTERN), TYPE_SIGNED, ROLE_NONE},
    {"big_endian", NUMBERS | KIND(EXTERN), TYPE_BIG_ENDIAN, ROLE_NONE},
    {"hex", NUMBERS | KIND(BYTES), TYPE_HEX, ROLE_NONE},
    {"octal", NUMBERS, TYPE_OCTAL, ROLE_NONE},
    {"minus_one", KIND(INTEGER), TYPE_MINUS_ONE, ROLE_NONE},
    {"character", KIND(INTEGER), TYPE_CHARACTER, ROLE_NONE},
    {"format", KIND(POINTER), TYPE_FORMAT, ROLE_NONE},
    {"numeric", KIND(ENUM), TYPE_NUMERIC, ROLE_NONE},
    {"alternatives", KIND(ENUM), TYPE_ALTERNATIVES, ROLE_NONE},
    {"commented", KIND(ENUM) | KIND(FLAGS) | KIND(PARTS), TYPE_COMMENTED, ROLE_NONE},
    {"together", KIND(PARTS), TYPE_TOGETHER, ROLE_NONE},
    {"whole", KIND(BYTES) | KIND(ARRAY), TYPE_WHOLE, ROLE_NONE},
    {"optional_nul", KIND(BYTES), TYPE_OPTIONAL_NUL, ROLE_NONE},
    {"expected_nul", KIND(BYTES), TYPE_EXPECTED_NUL, ROLE_NONE},
    {"within", KIND(POINTER), TYPE_LENGTH, ROLE_NONE},
    {"if_changed", KIND(POINTER), TYPE_IF_CHANGED, ROLE_NONE},
    {"length", KIND(POINTER), TYPE_LENGTH | TYPE_IF_CHANGED, ROLE_NONE},
    {"bare", KIND(POINTER), TYPE_BARE, ROLE_NONE},
    {"wide", KIND(POINTER) | KIND(ADDRESS), 0, ROLE_NONE},
    {"excess", KIND(STRUCT), TYPE_EXCESS, ROLE_NONE},
    {"zero_extended", KIND(STRUCT), TYPE_ZERO_EXTENDED, ROLE_NONE},
    {"packed", KIND(STRUCT), TYPE_PACKED, ROLE_NONE},
    {"fd", NUMBERS, 0, ROLE_FD},
    {"dirfd", NUMBERS, 0, ROLE_DIRFD},
    {"pid", NUMBERS, 0, ROLE_PID},
    {"tid", NUMBERS, 0, ROLE_TID},
    {"pgid", NUMBERS, 0, ROLE_PGID},
    {"sid", NUMBERS, 0, ROLE_SID},
    {"path", KIND(BYTES), TYPE_WHOLE, ROLE_PATH},
};

struct type *type_copy(struct parser *parser, const struct type *type)
{
    struct type *copy = PARSER_NEW(parser, struct type);

    *copy = *type;
    return copy;
}

static struct type *type_of_size(struct parser *parser, enum type_kind kind, uint32_t size)
{
    uint32_t alignment = size == sizeof(uint64_t) ? parser->schema->wide_alignment : MAX(size, 1);

    return type_copy(parser, &(struct type){.kind = kind, .size = size, .alignment = alignment});
}

void declare_primitive_types(struct parser *parser)
{
    uint32_t word = parser->schema->abi.word_size;
    const struct {
        const char *name;
        enum type_kind kind;
        uint32_t size;
    } primitives[] = {
        {"none", TYPE_NONE, 0},      {"u8", TYPE_INTEGER, 1},  {"u16", TYPE_INTEGER, 2},
        {"u32", TYPE_INTEGER, 4},    {"u64", TYPE_INTEGER, 8}, {"ulong", TYPE_INTEGER, word},
        {"ptr", TYPE_ADDRESS, word}, {"f32", TYPE_FLOAT, 4},   {"f64", TYPE_FLOAT, 8},
    };

    for (size_t i = 0; i < COUNT_OF(primitives); i++) {
        struct declaration *declaration = PARSER_NEW(parser, struct declaration);
        declaration->name = primitives[i].name;
        declaration->type = type_of_size(parser, primitives[i].kind, primitives[i].size);
        dict_put(&parser->schema->types, declaration->name, declaration);
    }
}

const struct type *type_underlying(const struct type *type)
{
    while (type->kind == TYPE_APPLY)
        type = type->inner;
    return type;
}

static const struct type *with_trait(struct parser *parser, const struct type *type, size_t index)
{
    struct type *copy = type_copy(parser, type);

    copy->traits |= traits[index].trait;
    if (traits[index].role != ROLE_NONE)
        copy->role = traits[index].role;
    if (strcmp(traits[index].name, "wide") == 0) {
        copy->size = sizeof(uint64_t);
        copy->alignment = parser->schema->wide_alignment;
    }
    return copy;
}

const struct type *parse_type_traits(struct parser *parser, const struct type *type)
{
    while (token_is(parser->token, "@")) {
        struct token name = parser_peek_second(parser);
        size_t i = 0;
        while (i < COUNT_OF(traits) &&
               !(token_is(name, traits[i].name) && (traits[i].kinds & (1U << type->kind))))
            i++;
        if (i == COUNT_OF(traits))
            break;
        parser_advance(parser);
        parser_advance(parser);
        type = with_trait(parser, type, i);
    }
    return type;
}

/* [length], of items of the given size. */
static void parse_length(struct parser *parser, struct type *type, uint32_t item_size)
{
    struct token at = parser->token;

    parser_expect(parser, "[");
    type->expr = parse_expr(parser);
    parser_expect(parser, "]");
    type->size = 0;
    if (type->expr->op != EXPR_NUMBER)
        type->traits |= TYPE_VARIABLE;
    else if (type->expr->number > MAX_FIXED_SIZE / item_size)
        parser_fail(parser, at, "larger than %d bytes", MAX_FIXED_SIZE);
    else
        type->size = (uint32_t)type->expr->number * item_size;
}

/* bytes[length], chars[limit], or chars with no limit. */
static const struct type *parse_bytes(struct parser *parser, bool terminated)
{
    struct type *type = type_of_size(parser, TYPE_BYTES, 0);

    type->traits = terminated ? TYPE_TERMINATED : 0;
    if (terminated && !token_is(parser->token, "["))
        type->traits |= TYPE_VARIABLE;
    else
        parse_length(parser, type, 1);
    return type;
}

static const struct type *parse_array(struct parser *parser, const struct type *element)
{
    struct type *array = type_of_size(parser, TYPE_ARRAY, 0);

    if (element->size == 0 || (element->traits & TYPE_VARIABLE))
        parser_fail(parser, parser->token, "the elements of an array need a fixed size");
    array->inner = element;
    array->alignment = element->alignment;
    parse_length(parser, array, element->size);
    return array;
}

static const struct type *parse_pointer(struct parser *parser, uint32_t direction)
{
    struct type *pointer = type_of_size(parser, TYPE_POINTER, parser->schema->abi.word_size);

    pointer->traits = direction;
    pointer->inner = parse_type(parser);
    if (direction == (TYPE_IN | TYPE_OUT) && parser_accept(parser, "=>"))
        pointer->reply = parse_type(parser);
    if (parser_accept_keyword(parser, "when"))
        pointer->expr = parse_expr(parser);
    return pointer;
}

struct branch_values parse_branch_values(struct parser *parser)
{
    struct branch_values values = {.at = parser->token};

    if (parser_accept(parser, "default"))
        return values;
    do
        PARSER_APPEND(parser, values.items, values.count, (uint64_t)parse_constant(parser));
    while (parser_accept(parser, ","));
    return values;
}

void add_branches(struct parser *parser, const struct branch **branches, uint32_t *count,
                  struct branch_values values, struct branch branch)
{
    for (size_t i = 0; i < values.count; i++) {
        struct branch *sorted = parser_grow(parser, *branches, *count, sizeof branch);
        size_t at = (*count)++;

        parser_spend(parser, at);
        branch.value = values.items[i];
        for (; at > 0 && sorted[at - 1].value > branch.value; at--)
            sorted[at] = sorted[at - 1];
        if (at > 0 && sorted[at - 1].value == branch.value)
            parser_fail(parser, values.at, "there is already a case for %#llx",
                        (unsigned long long)branch.value);
        sorted[at] = branch;
        *branches = sorted;
    }
}

/* switch selector { A, B: type ... default: type } */
static const struct type *parse_switch(struct parser *parser)
{
    struct type *type = type_of_size(parser, TYPE_SWITCH, 0);

    type->expr = parse_expr(parser);
    parser_expect(parser, "{");
    while (parser_list_continues(parser, "}")) {
        struct branch_values values = parse_branch_values(parser);
        parser_expect(parser, ":");
        const struct type *branch = parse_type(parser);

        if (values.count == 0)
            type->inner = branch;
        add_branches(parser, &type->branches, &type->count, values,
                     (struct branch){.type = branch});
        type->size = MAX(type->size, branch->size);
        type->alignment = MAX(type->alignment, branch->alignment);
        type->traits |= branch->traits & TYPE_VARIABLE;
    }
    return type;
}

static const struct type *parse_named_type(struct parser *parser, struct token name)
{
    const struct declaration *declaration = schema_find_type(parser->schema, name.text);

    if (!declaration)
        parser_fail(parser, name, "unknown type '%s'", name.text);
    if (declaration->parameter_count == 0)
        return declaration->type;

    const struct type *target = declaration->type;
    struct type *type = type_of_size(parser, TYPE_APPLY, target->size);
    type->inner = target;
    type->alignment = target->alignment;
    type->traits = target->traits & TYPE_VARIABLE;
    parser_expect(parser, "(");
    while (parser_list_continues(parser, ")"))
        PARSER_APPEND(parser, type->arguments, type->count, parse_expr(parser));
    if (type->count != declaration->parameter_count)
        parser_fail(parser, name, "'%s' takes %u parameters", name.text,
                    declaration->parameter_count);
    return type;
}

static const struct type *parse_base_type(struct parser *parser)
{
    struct token name = parser_expect_kind(parser, TOKEN_WORD, "a type");

    if (token_is(name, "in"))
        return parse_pointer(parser, TYPE_IN);
    if (token_is(name, "out"))
        return parse_pointer(parser, TYPE_OUT);
    if (token_is(name, "inout"))
        return parse_pointer(parser, TYPE_IN | TYPE_OUT);
    if (token_is(name, "switch"))
        return parse_switch(parser);
    if (token_is(name, "bytes") || token_is(name, "chars"))
        return parse_bytes(parser, token_is(name, "chars"));
    return parse_named_type(parser, name);
}

const struct type *parse_type(struct parser *parser)
{
    unsigned depth = parser->depth;

    parser_enter(parser);
    const struct type *type = parse_type_traits(parser, parse_base_type(parser));
    while (token_is(parser->token, "[")) {
        parser_enter(parser);
        type = parse_type_traits(parser, parse_array(parser, type));
    }
    parser->depth = depth;
    return type;
}
