/* Parses syscalls, their cases, and library functions. */
#include "desc/parse/parser.h"

static const struct {
    const char *name;
    enum call_class class;
} classes[] = {
    {"file", CLASS_FILE},
    {"desc", CLASS_DESC},
    {"network", CLASS_NETWORK},
    {"process", CLASS_PROCESS},
    {"signal", CLASS_SIGNAL},
    {"ipc", CLASS_IPC},
    {"memory", CLASS_MEMORY},
    {"creds", CLASS_CREDS},
    {"clock", CLASS_CLOCK},
    {"pure", CLASS_PURE},
    {"stat", CLASS_STAT},
    {"lstat", CLASS_LSTAT},
    {"fstat", CLASS_FSTAT},
    {"any_stat", CLASS_ANY_STAT},
    {"statfs", CLASS_STATFS},
    {"fstatfs", CLASS_FSTATFS},
    {"any_statfs", CLASS_ANY_STATFS},
    {"errno", CLASS_SETS_ERRNO},
};

static uint32_t parse_classes(struct parser *parser)
{
    uint32_t found = 0;

    while (parser_accept(parser, "@")) {
        struct token name = parser_expect_name(parser);
        size_t i = 0;
        while (i < COUNT_OF(classes) && !token_is(name, classes[i].name))
            i++;
        if (i == COUNT_OF(classes))
            parser_fail(parser, name, "unknown class '%s'", name.text);
        found |= classes[i].class;
    }
    return found;
}

/* Each argument takes whole words: a 64-bit one is a register pair on a 32-bit ABI. */
static void parse_argument(struct parser *parser, struct member_list *arguments)
{
    uint32_t word = parser->schema->abi.word_size;
    uint32_t float_registers = parser->schema->abi.float_registers;
    struct token at = parser->token;
    struct member argument;

    if (!parse_member(parser, &argument))
        return;
    if (argument.type->size > sizeof(uint64_t) || (argument.type->traits & TYPE_VARIABLE))
        parser_fail(parser, at, "'%s' does not fit in a register: it needs 'in' or 'out'",
                    argument.name);
    argument.offset = arguments->size;
    if (type_underlying(argument.type)->kind == TYPE_FLOAT && float_registers > 0) {
        if (arguments->float_count == float_registers)
            parser_fail(parser, at, "more than %u floating-point arguments", float_registers);
        argument.traits |= MEMBER_FLOAT_REGISTER;
        argument.offset = arguments->float_count++ * (uint32_t)sizeof(uint64_t);
    } else if (!argument.value) {
        arguments->size += (uint32_t)align_up(MAX(argument.type->size, 1), word);
    }
    if (arguments->size > MAX_ARGUMENT_WORDS * word)
        parser_fail(parser, at, "more than %d words of arguments", MAX_ARGUMENT_WORDS);
    PARSER_APPEND(parser, arguments->items, arguments->count, argument);
}

/* switch selector [as NAME] */
static const char *parse_selector(struct parser *parser, struct signature *signature,
                                  const char *default_name)
{
    signature->selector = parse_expr(parser);
    if (!default_name || token_is(parser->token, "as")) {
        parser_expect(parser, "as");
        return parser_expect_name(parser).text;
    }
    return default_name;
}

static void parse_result(struct parser *parser, struct signature *signature)
{
    if (parser_accept(parser, "->"))
        signature->result = parse_type(parser);
    if (parser_accept(parser, "note"))
        signature->note = parse_type(parser);
    if (parser_accept(parser, "fails"))
        signature->fails = parse_expr(parser);
}

static void open_switch(struct parser *parser, const char *name, struct signature *signature,
                        struct member_list visible)
{
    struct open_switch *open = PARSER_NEW(parser, struct open_switch);

    if (dict_get(&parser->schema->switches, name))
        parser_fail(parser, parser->token, "there is already a switch named '%s'", name);
    *open = (struct open_switch){signature, visible};
    dict_put(&parser->schema->switches, name, open);
}

/* The arguments continue those of before, whose names they may use. */
static const struct signature *parse_signature(struct parser *parser, const char *name,
                                               struct member_list before)
{
    struct signature *signature = PARSER_NEW(parser, struct signature);
    struct member_list own = {.size = before.size, .float_count = before.float_count},
                       visible = {0};
    const char *switch_name = NULL;
    struct token at = parser->token;

    parser_expect(parser, "(");
    while (parser_list_continues(parser, ")")) {
        if (switch_name || signature->variadic)
            parser_expect(parser, ")");
        if (parser_accept_keyword(parser, "switch"))
            switch_name = parse_selector(parser, signature, name);
        else if (parser_accept(parser, "..."))
            signature->variadic = true;
        else
            parse_argument(parser, &own);
    }
    check_users_members(parser, at, &own);
    if (parser_accept(parser, "order"))
        parse_order(parser, &own);
    parse_result(parser, signature);

    for (size_t i = 0; i < before.count; i++)
        PARSER_APPEND(parser, visible.items, visible.count, before.items[i]);
    for (size_t i = 0; i < own.count; i++)
        PARSER_APPEND(parser, visible.items, visible.count, own.items[i]);
    visible.size = own.size;
    visible.float_count = signature->float_count = own.float_count;
    resolve_references(parser, &visible);

    signature->arguments = own.items;
    signature->argument_count = own.count;
    signature->size = own.size;
    if (switch_name)
        open_switch(parser, switch_name, signature, visible);
    return signature;
}

/* In quotes if it is no identifier, as a compiler's "f.part.0" is not. */
static const char *parse_call_name(struct parser *parser)
{
    if (parser->token.kind == TOKEN_STRING)
        return parser_advance(parser).text;
    return parser_expect_name(parser).text;
}

/* name, name (arguments) -> result: one description each, sharing a signature. */
static size_t parse_calls(struct parser *parser, struct call_desc **calls)
{
    struct token at = parser->token;
    size_t count = 0;

    *calls = NULL;
    do
        PARSER_APPEND(parser, *calls, count, (struct call_desc){.name = parse_call_name(parser)});
    while (parser_accept(parser, ","));

    const struct signature *signature = parse_signature(parser, at.text, (struct member_list){0});
    if (!signature->result)
        parser_fail(parser, at, "'%s' needs '-> type'", at.text);
    for (size_t i = 0; i < count; i++)
        (*calls)[i].signature = signature;
    return count;
}

void parse_syscall(struct parser *parser)
{
    struct token at = parser->token;
    struct call_desc *calls;
    size_t count = parse_calls(parser, &calls);
    uint32_t found = parse_classes(parser);

    for (size_t i = 0; i < count; i++) {
        if (dict_get(&parser->schema->syscalls, calls[i].name))
            parser_fail(parser, at, "'%s' is already described", calls[i].name);
        calls[i].classes = found;
        dict_put(&parser->schema->syscalls, calls[i].name, &calls[i]);
    }
}

/* case SWITCH value, value (arguments) [-> result] */
void parse_case(struct parser *parser)
{
    struct token name = parser_expect_name(parser);
    const struct open_switch *open = dict_get(&parser->schema->switches, name.text);

    if (!open)
        parser_fail(parser, name, "there is no switch named '%s'", name.text);

    struct signature *parent = open->signature;
    struct branch_values values = parse_branch_values(parser);
    const struct signature *signature = parse_signature(parser, NULL, open->visible);

    if (values.count == 0 && parent->otherwise)
        parser_fail(parser, values.at, "'%s' already has a default", name.text);
    if (values.count == 0)
        parent->otherwise = signature;
    add_branches(parser, &parent->branches, &parent->branch_count, values,
                 (struct branch){.signature = signature});
}

static void add_function(struct parser *parser, struct library_desc *library,
                         const struct call_desc *function, struct token at)
{
    const struct call_desc **sorted = parser_grow(
        parser, library->functions, library->function_count, sizeof(const struct call_desc *));
    size_t i = library->function_count++;

    for (; i > 0 && strcmp(sorted[i - 1]->name, function->name) > 0; i--)
        sorted[i] = sorted[i - 1];
    parser_spend(parser, library->function_count - i);
    if (i > 0 && strcmp(sorted[i - 1]->name, function->name) == 0)
        parser_fail(parser, at, "'%s' is already described", function->name);
    sorted[i] = function;
    library->functions = sorted;
}

/* The arguments that a description places are those of integers and floats, and no others. */
static void check_users_function(struct parser *parser, struct token at,
                                 const struct signature *signature)
{
    const struct type *result = type_underlying(signature->result);

    limit_signature(parser, at, signature);
    if (signature->selector)
        parser_fail(parser, at, "a switch here needs a name, as in 'value: switch ...'");
    for (size_t i = 0; i < signature->argument_count; i++) {
        const struct type *type = type_underlying(signature->arguments[i].type);
        if (type->kind != TYPE_FLOAT && !type_passes_as_integer(type))
            parser_fail(parser, at, "'%s' cannot be passed by value: it needs 'in' or 'out'",
                        signature->arguments[i].name);
    }
    if (signature->result->kind != TYPE_FLOAT &&
        (result->kind == TYPE_STRUCT || result->kind == TYPE_ARRAY || result->kind == TYPE_BYTES ||
         !type_passes_as_integer(result)))
        parser_fail(parser, at, "the result of '%s' must be a number or a pointer", at.text);
}

static size_t parse_functions(struct parser *parser, struct call_desc **functions)
{
    struct token at = parser->token;
    size_t count = parse_calls(parser, functions);
    uint32_t found = parse_classes(parser);

    if (parser->schema->outer)
        check_users_function(parser, at, (*functions)->signature);
    for (size_t i = 0; i < count; i++)
        (*functions)[i].classes = found;
    return count;
}

void parse_library(struct parser *parser)
{
    struct library_desc library = {
        .pattern = parser_expect_kind(parser, TOKEN_STRING, "a quoted pattern").text};

    parser_expect(parser, "{");
    while (parser_list_continues(parser, "}")) {
        struct token at = parser->token;
        struct call_desc *functions;

        parser_expect(parser, "func");
        size_t count = parse_functions(parser, &functions);
        for (size_t i = 0; i < count; i++)
            add_function(parser, &library, &functions[i], at);
    }
    if (library.function_count > 0)
        vector_push(&parser->schema->libraries, library);
}

void parse_free_function(struct parser *parser)
{
    struct token at = parser->token;
    struct call_desc *functions;
    size_t count = parse_functions(parser, &functions);

    for (size_t i = 0; i < count; i++) {
        if (dict_get(&parser->schema->functions, functions[i].name))
            parser_fail(parser, at, "'%s' is already described", functions[i].name);
        dict_put(&parser->schema->functions, functions[i].name, &functions[i]);
    }
}
