/* Parses fields and arguments, and lays out structs as the ABI does. */
#include "desc/parse/parser.h"

enum { MAX_STRUCT_SIZE = 4 << 20 };

static const struct {
    const char *name;
    uint32_t trait;
} traits[] = {
    {"hidden", MEMBER_HIDDEN},     {"verbose", MEMBER_VERBOSE}, {"nonzero", MEMBER_NONZERO},
    {"exit", MEMBER_EXIT},         {"late", MEMBER_LATE},       {"named", MEMBER_NAMED},
    {"nameless", MEMBER_NAMELESS}, {"inline", MEMBER_INLINE},   {"updated", MEMBER_UPDATED},
};

static uint32_t parse_member_trait(struct parser *parser)
{
    struct token name = parser_expect_name(parser);

    for (size_t i = 0; i < COUNT_OF(traits); i++)
        if (token_is(name, traits[i].name))
            return traits[i].trait;
    parser_fail(parser, name, "'@%s' does not apply here", name.text);
}

static bool parse_member_clause(struct parser *parser, struct member *member)
{
    if (parser_accept(parser, "="))
        member->value = parse_expr(parser);
    else if (parser_accept(parser, "@"))
        member->traits |= parse_member_trait(parser);
    else if (parser_accept_keyword(parser, "if"))
        member->condition = parse_expr(parser);
    else if (parser_accept_keyword(parser, "comment"))
        member->comment = parse_type(parser);
    else if (parser_accept_keyword(parser, "shown"))
        member->label = parser_expect_kind(parser, TOKEN_STRING, "a name in quotes").text;
    else
        return false;
    return true;
}

bool parse_member(struct parser *parser, struct member *member)
{
    struct reference *references = parser->references;
    bool applies = parse_abi_condition(parser);
    struct token name = parser_expect_name(parser);

    parser_expect(parser, ":");
    *member = (struct member){.name = name.text, .type = parse_type(parser)};
    while (parse_member_clause(parser, member))
        continue;

    if (token_is(name, "_") && !(member->traits & MEMBER_INLINE))
        member->traits |= MEMBER_HIDDEN;
    limit_type(parser, name, member->type);
    if (type_shape_varies(member->type))
        member->traits |= MEMBER_VARIES;
    if (member->value &&
        (member->type->size > sizeof(uint64_t) || (member->type->traits & TYPE_VARIABLE)))
        parser_fail(parser, name, "'%s' is computed, so it must fit in an integer", name.text);
    if (!applies)
        parser->references = references;
    return applies;
}

/* The built-in files do both of these on purpose, with conditions that make them right. */
void check_users_members(struct parser *parser, struct token at, const struct member_list *members)
{
    if (!parser->schema->outer || members->count == 0)
        return;

    const struct member *end = members->items + members->count;
    for (const struct member *a = members->items; a < end; a++) {
        parser_spend(parser, members->count);
        for (const struct member *b = members->items; b < end; b++) {
            if (b < a && !(a->traits & MEMBER_HIDDEN) && strcmp(a->name, b->name) == 0)
                parser_fail(parser, at, "two members are named '%s'", a->name);
            if (b > a && !b->value && (a->type->traits & TYPE_VARIABLE))
                parser_fail(parser, at, "'%s' has no fixed size, so '%s' cannot follow it", a->name,
                            b->name);
        }
    }
}

/* (a, b, c): these are shown first, in this order. */
void parse_order(struct parser *parser, struct member_list *members)
{
    parser_expect(parser, "(");
    for (size_t placed = 0; parser_list_continues(parser, ")"); placed++) {
        struct token name = parser_expect_name(parser);
        size_t at = placed;

        parser_spend(parser, members->count);
        while (at < members->count && !token_is(name, members->items[at].name))
            at++;
        if (at == members->count)
            parser_fail(parser, name, "no other member is named '%s'", name.text);
        struct member moved = members->items[at];
        memmove(&members->items[placed + 1], &members->items[placed], (at - placed) * sizeof moved);
        members->items[placed] = moved;
    }
}

/* Gives the fields from first onwards one shared offset, at the end of the struct. */
static void place_fields(struct member_list *fields, size_t first, bool packed)
{
    uint32_t size = 0, alignment = 1;

    for (size_t i = first; i < fields->count; i++) {
        if (fields->items[i].value)
            continue;
        size = MAX(size, fields->items[i].type->size);
        alignment = packed ? 1 : MAX(alignment, fields->items[i].type->alignment);
    }
    uint32_t offset = (uint32_t)align_up(fields->size, alignment);
    for (size_t i = first; i < fields->count; i++)
        fields->items[i].offset = offset;
    fields->size = offset + (uint32_t)align_up(size, alignment);
    fields->alignment = MAX(fields->alignment, alignment);
}

static void parse_field(struct parser *parser, struct member_list *fields)
{
    struct member field;

    if (parse_member(parser, &field))
        PARSER_APPEND(parser, fields->items, fields->count, field);
}

static void parse_field_or_union(struct parser *parser, struct member_list *fields, bool packed)
{
    size_t first = fields->count;

    if (parser_accept_keyword(parser, "union")) {
        parser_expect(parser, "{");
        while (parser_list_continues(parser, "}"))
            parse_field(parser, fields);
    } else {
        parse_field(parser, fields);
    }
    place_fields(fields, first, packed);
}

static void align_fields(struct parser *parser, struct member_list *fields)
{
    struct token at = parser->token;
    exact_int alignment = parse_constant(parser);

    if (alignment < 1 || alignment > MIN_PAGE_SIZE)
        parser_fail(parser, at, "an alignment is between 1 and %d", MIN_PAGE_SIZE);
    fields->size = (uint32_t)align_up(fields->size, (uint64_t)alignment);
    fields->alignment = MAX(fields->alignment, (uint32_t)alignment);
}

void parse_fields(struct parser *parser, struct type *type)
{
    struct member_list fields = {.alignment = 1};
    struct token at = parser->token;
    bool over_integer = type->size > 0;

    parser_expect(parser, "{");
    while (parser_list_continues(parser, "}")) {
        if (parser_accept_keyword(parser, "order"))
            parse_order(parser, &fields);
        else if (parser_accept_keyword(parser, "align"))
            align_fields(parser, &fields);
        else
            parse_field_or_union(parser, &fields, type->traits & TYPE_PACKED);
        if (fields.size > MAX_STRUCT_SIZE)
            parser_fail(parser, at, "larger than %d bytes", MAX_STRUCT_SIZE);
    }
    check_users_members(parser, at, &fields);
    resolve_references(parser, &fields);

    type->members = fields.items;
    type->count = fields.count;
    if (over_integer) {
        if (fields.size > 0)
            parser_fail(parser, at, "each part of an integer needs '= expression'");
        return;
    }
    type->size = (uint32_t)align_up(fields.size, fields.alignment);
    type->alignment = fields.alignment;
}
