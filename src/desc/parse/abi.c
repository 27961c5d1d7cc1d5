/* Parses what describes an ABI, and what depends on which ABI this is. */
#include "desc/parse/parser.h"

enum { MAX_SYSCALL_NUMBER = 4095 };

static bool is_abi_name(const struct schema *schema, struct token token)
{
    vector_each(name, &schema->abi_names)
        if (token_is(token, *name))
            return true;
    return false;
}

/* abi NAME { key = value ... }, or abi NAME alone to name another that `on` may mention. */
void parse_abi(struct parser *parser)
{
    struct schema *schema = parser->schema;
    const struct {
        const char *key;
        uint32_t *value;
    } settings[] = {
        {"word_size", &schema->abi.word_size},
        {"wide_alignment", &schema->wide_alignment},
        {"float_registers", &schema->abi.float_registers},
        {"audit_arch", &schema->abi.audit_arch},
        {"elf_machine", &schema->abi.elf_machine},
    };
    struct token name = parser_expect_name(parser);

    if (!is_abi_name(schema, name))
        vector_push(&schema->abi_names, name.text);
    if (!parser_accept(parser, "{"))
        return;
    if (schema->abi.name)
        parser_fail(parser, name, "the ABI is already %s", schema->abi.name);
    schema->abi.name = name.text;
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        parser_expect(parser, settings[i].key);
        parser_expect(parser, "=");
        *settings[i].value = (uint32_t)parse_constant(parser);
    }
    parser_expect(parser, "}");
    declare_primitive_types(parser);
}

static struct call_desc *parse_syscall_name(struct parser *parser)
{
    struct token name = parser_expect_name(parser);
    struct call_desc *call = dict_get(&parser->schema->syscalls, name.text);

    if (!call)
        parser_fail(parser, name, "syscall '%s' has no description", name.text);
    return call;
}

static void mark_used(struct schema *schema, struct call_desc *call)
{
    vector_each(used, &schema->used_syscalls)
        if (*used == call)
            return;
    vector_push(&schema->used_syscalls, call);
}

/* { name = number ... }. A name with no number is one that options may mention. */
static const struct call_desc *const *parse_table(struct parser *parser, uint32_t *count)
{
    const struct call_desc **table = arena_zalloc(
        &parser->schema->arena, (MAX_SYSCALL_NUMBER + 1) * sizeof(const struct call_desc *));

    parser_expect(parser, "{");
    while (parser_list_continues(parser, "}")) {
        struct call_desc *call = parse_syscall_name(parser);
        mark_used(parser->schema, call);
        if (!parser_accept(parser, "="))
            continue;
        struct token at = parser_expect_kind(parser, TOKEN_NUMBER, "a number");
        if (at.number > MAX_SYSCALL_NUMBER || table[at.number])
            parser_fail(parser, at, "number %s is taken or too large", at.text);
        table[at.number] = call;
        *count = MAX(*count, (uint32_t)at.number + 1);
    }
    return table;
}

void parse_numbers(struct parser *parser)
{
    struct abi *abi = &parser->schema->abi;

    abi->by_number = parse_table(parser, &abi->number_count);
}

void parse_subcalls(struct parser *parser)
{
    struct call_desc *call = parse_syscall_name(parser);

    call->subcalls = parse_table(parser, &call->subcall_count);
}

bool parser_at_abi_name(const struct parser *parser)
{
    return is_abi_name(parser->schema, parser->token);
}

bool parse_abi_condition(struct parser *parser)
{
    if (!parser_accept_keyword(parser, "on"))
        return true;

    bool negated = parser_accept(parser, "!"), listed = false;
    do {
        if (!parser_at_abi_name(parser))
            parser_fail(parser, parser->token, "unknown ABI '%s'", parser->token.text);
        listed |= token_is(parser_advance(parser), parser->schema->abi.name);
    } while (parser_accept(parser, "|"));
    return listed != negated;
}
