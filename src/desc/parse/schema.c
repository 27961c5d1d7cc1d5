/* Parses a file's top level: declarations of types, and the choice of the rest. */
#include "desc/parse/parser.h"

#include "base/text.h"

static void parse_parameters(struct parser *parser)
{
    if (!parser_accept(parser, "("))
        return;
    while (parser_list_continues(parser, ")")) {
        if (parser->parameter_count == MAX_PARAMETERS)
            parser_fail(parser, parser->token, "more than %d parameters", MAX_PARAMETERS);
        parser->parameters[parser->parameter_count++] = parser_expect_name(parser).text;
    }
}

/* ": integer" gives the storage of a type that takes an integer apart. */
static struct type *parse_storage(struct parser *parser, enum type_kind kind, bool required)
{
    struct type type = {.kind = kind, .alignment = 1};

    if (required || token_is(parser->token, ":")) {
        parser_expect(parser, ":");
        struct token at = parser->token;
        const struct type *storage = parse_type(parser);
        if (kind != TYPE_EXTERN && storage->kind != TYPE_INTEGER)
            parser_fail(parser, at, "'%s' is not an integer", at.text);
        type.role = storage->role;
        type.traits = storage->traits;
        type.size = storage->size;
        type.alignment = storage->alignment;
    }
    if (parser->token.kind == TOKEN_STRING)
        type.label = parser_advance(parser).text;
    return type_copy(parser, parse_type_traits(parser, &type));
}

static struct type *parse_alias(struct parser *parser)
{
    parser_expect(parser, "=");
    struct type *type = type_copy(parser, parse_type(parser));
    resolve_references(parser, &(struct member_list){0});
    return type;
}

static struct type *parse_constant_set(struct parser *parser, enum type_kind kind)
{
    struct type *type = parse_storage(parser, kind, true);

    parse_constants(parser, type);
    return type;
}

static struct type *parse_composite(struct parser *parser, enum type_kind kind)
{
    struct token at = parser->token;
    struct type *type = parse_storage(parser, kind, kind == TYPE_PARTS);

    if (kind == TYPE_STRUCT && parser_accept(parser, "sized")) {
        type->expr = parse_expr(parser);
        type->traits |= TYPE_VARIABLE;
    }
    parse_fields(parser, type);
    if (kind == TYPE_NOTATION) {
        size_t holes = 0;
        for (const char *c = type->label; c && *c; c++)
            holes += *c == '%';
        if (!type->label || holes != type->count)
            parser_fail(parser, at, "a notation needs a template with a %% for each member");
    }
    return type;
}

/* reads T [if condition], where T may be the members of a struct in braces. */
static const struct member *parse_reads(struct parser *parser)
{
    struct member *reads = PARSER_NEW(parser, struct member);
    struct member_list members = {0};

    parser->is_in_reads = true;
    if (token_is(parser->token, "{")) {
        reads->type = parse_composite(parser, TYPE_STRUCT);
        members.items = (struct member *)reads->type->members;
        members.count = reads->type->count;
    } else {
        reads->type = parse_type(parser);
    }
    if (parser_accept_keyword(parser, "if"))
        reads->condition = parse_expr(parser);
    resolve_references(parser, &members);
    parser->is_in_reads = false;
    return reads;
}

/* The table compiler binds the label to the code of that name. */
static struct type *parse_extern(struct parser *parser, struct token name)
{
    bool has_storage = token_is(parser->token, ":");
    struct type *type = parse_storage(parser, TYPE_EXTERN, false);

    if (!has_storage)
        type->traits |= TYPE_VARIABLE;
    type->label = name.text;
    if (parser_accept_keyword(parser, "like")) {
        type->inner = parse_type(parser);
        resolve_references(parser, &(struct member_list){0});
    }
    if (parser_accept_keyword(parser, "reads"))
        type->reads = parse_reads(parser);
    return type;
}

static struct type *parse_definition(struct parser *parser, struct token keyword, struct token name)
{
    if (token_is(keyword, "type"))
        return parse_alias(parser);
    if (token_is(keyword, "enum"))
        return parse_constant_set(parser, TYPE_ENUM);
    if (token_is(keyword, "flags"))
        return parse_constant_set(parser, TYPE_FLAGS);
    if (token_is(keyword, "struct"))
        return parse_composite(parser, TYPE_STRUCT);
    if (token_is(keyword, "parts"))
        return parse_composite(parser, TYPE_PARTS);
    if (token_is(keyword, "notation"))
        return parse_composite(parser, TYPE_NOTATION);
    if (token_is(keyword, "extern"))
        return parse_extern(parser, name);
    parser_fail(parser, keyword, "a declaration cannot begin with '%s'", keyword.text);
}

static void parse_type_declaration(struct parser *parser)
{
    bool exported = parser_accept(parser, "export");
    struct token keyword = parser_expect_kind(parser, TOKEN_WORD, "a declaration");
    struct token name = parser_expect_name(parser);
    struct declaration *declaration = PARSER_NEW(parser, struct declaration);

    if (dict_get(&parser->schema->types, name.text))
        parser_fail(parser, name, "type '%s' is already declared", name.text);
    parse_parameters(parser);
    declaration->name = name.text;
    declaration->type = parse_definition(parser, keyword, name);
    declaration->parameter_count = parser->parameter_count;
    parser->parameter_count = 0;
    limit_type(parser, name, declaration->type);

    dict_put(&parser->schema->types, name.text, declaration);
    if (exported)
        vector_push(&parser->schema->exports, *declaration);
}

static void parse_const(struct parser *parser)
{
    struct token name = parser_expect_name(parser);

    parser_expect(parser, "=");
    define_constant(parser, name, parse_constant(parser));
}

/* extend NAME { more constants }, so that each subsystem can name its own ioctls. */
static void parse_extend(struct parser *parser)
{
    struct token name = parser_expect_name(parser);
    const struct declaration *declaration = dict_get(&parser->schema->types, name.text);

    if (!declaration || declaration->type->kind != TYPE_ENUM)
        parser_fail(parser, name, "'%s' is not an enum", name.text);
    parse_constants(parser, (struct type *)declaration->type);
}

/* Another ABI's declaration may use names that this one lacks, so it is not parsed. It ends
 * before the next word in the first column. */
static void skip_declaration(struct parser *parser)
{
    do
        parser_advance(parser);
    while (parser->token.kind != TOKEN_END &&
           !(parser->token.kind == TOKEN_WORD && parser->token.column == 1));
}

/* What users may write has to be accepted for ever, so it is only what they need. */
static void check_allowed_to_users(struct parser *parser)
{
    static const char *const keywords[] = {"const",   "enum",   "flags", "func",
                                           "library", "struct", "type"};

    for (size_t i = 0; i < COUNT_OF(keywords); i++)
        if (token_is(parser->token, keywords[i]))
            return;
    parser_fail(parser, parser->token,
                "expected func, library, type, struct, enum, flags or const, found '%s'",
                parser->token.text);
}

static void parse_declaration(struct parser *parser)
{
    static const struct {
        const char *keyword;
        void (*parse)(struct parser *parser);
    } forms[] = {
        {"abi", parse_abi},     {"numbers", parse_numbers}, {"subcalls", parse_subcalls},
        {"const", parse_const}, {"extend", parse_extend},   {"syscall", parse_syscall},
        {"case", parse_case},   {"library", parse_library}, {"public", parse_public},
    };

    if (!parser->schema->abi.name && !token_is(parser->token, "abi"))
        parser_fail(parser, parser->token, "the ABI must be declared first");
    if (!parse_abi_condition(parser)) {
        skip_declaration(parser);
        return;
    }
    if (parser->schema->outer) {
        check_allowed_to_users(parser);
        if (parser_accept(parser, "func")) {
            parse_free_function(parser);
            return;
        }
    }
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        if (parser_accept(parser, forms[i].keyword)) {
            forms[i].parse(parser);
            return;
        }
    }
    parse_type_declaration(parser);
}

static void parse_file(struct parser *parser)
{
    if (setjmp(parser->on_error) != 0)
        return;
    parser_advance(parser);
    while (parser->token.kind != TOKEN_END)
        parse_declaration(parser);
}

struct error *schema_parse(struct schema *schema, struct source_file file)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";

    if (starts_with(file.text, byte_order_mark))
        file.text += strlen(byte_order_mark);

    struct parser parser = {
        .schema = schema, .file = file, .cursor = file.text, .line_start = file.text, .line = 1};
    parse_file(&parser);
    return parser.error;
}

static int compare_calls(const void *a, const void *b)
{
    return strcmp((*(struct call_desc *const *)a)->name, (*(struct call_desc *const *)b)->name);
}

void schema_finish(struct schema *schema)
{
    vector_sort(&schema->used_syscalls, compare_calls);
    for (size_t i = 0; i < schema->used_syscalls.count; i++) {
        schema->used_syscalls.items[i]->index = (uint32_t)i;
        mark_varying_arguments(schema->used_syscalls.items[i]->signature);
    }
    schema->abi.syscalls = (const struct call_desc *const *)schema->used_syscalls.items;
    schema->abi.syscall_count = (uint32_t)schema->used_syscalls.count;
    schema->abi.libraries = schema->libraries.items;
    schema->abi.library_count = (uint32_t)schema->libraries.count;
}

const struct declaration *schema_find_type(const struct schema *schema, const char *name)
{
    const struct declaration *found = NULL;

    for (; schema && !found; schema = schema->outer)
        found = dict_get(&schema->types, name);
    return found;
}

const struct expr *schema_find_constant(const struct schema *schema, const char *name)
{
    const struct expr *found = NULL;

    for (; schema && !found; schema = schema->outer)
        found = dict_get(&schema->constants, name);
    return found;
}

void schema_free(struct schema *schema)
{
    vector_free(&schema->abi_names);
    dict_free(&schema->functions);
    dict_free(&schema->types);
    dict_free(&schema->constants);
    dict_free(&schema->syscalls);
    dict_free(&schema->switches);
    vector_free(&schema->exports);
    vector_free(&schema->libraries);
    vector_free(&schema->used_syscalls);
    arena_free(&schema->arena);
}
