/* Bounds what a user's file can cost, both to parse and to decode with. A few lines can declare a
 * type or an expression that doubles with each of them. */
#include "desc/parse/parser.h"

enum { MAX_STEPS = 100000000, MAX_MEMORY = 128 << 20 };

void parser_spend(struct parser *parser, size_t steps)
{
    struct schema *schema = parser->schema;

    schema->steps += steps;
    if (schema->outer && (schema->steps > MAX_STEPS || schema->arena.used > MAX_MEMORY))
        parser_fail(parser, parser->token, "too much to describe in one file");
}

/* Visits a type as a decoder would: what is shared counts each time that it is used. */
struct census {
    struct parser *parser;
    struct token at;
    size_t parts;
};

static void enter_part(struct census *census, unsigned depth)
{
    if (++census->parts > MAX_USER_TYPE_PARTS)
        parser_fail(census->parser, census->at, "more than %d parts, counting those of its types",
                    MAX_USER_TYPE_PARTS);
    if (depth > MAX_NESTING)
        parser_fail(census->parser, census->at, "nested more than %d deep", MAX_NESTING);
    parser_spend(census->parser, 1);
}

static void count_expr(struct census *census, const struct expr *expr, unsigned depth)
{
    if (!expr)
        return;
    enter_part(census, depth);
    count_expr(census, expr->a, depth + 1);
    count_expr(census, expr->b, depth + 1);
    count_expr(census, expr->c, depth + 1);
}

static void count_type(struct census *census, const struct type *type, unsigned depth);

static void count_members(struct census *census, const struct member *members, size_t count,
                          unsigned depth)
{
    for (size_t i = 0; i < count; i++) {
        count_type(census, members[i].type, depth);
        if (members[i].traits & MEMBER_UPDATED)
            count_type(census, members[i].type, depth);
        count_type(census, members[i].comment, depth);
        count_expr(census, members[i].value, depth);
        count_expr(census, members[i].condition, depth);
    }
}

static void count_type(struct census *census, const struct type *type, unsigned depth)
{
    if (!type)
        return;
    enter_part(census, depth++);
    count_type(census, type->inner, depth);
    count_expr(census, type->expr, depth);
    if (type->kind == TYPE_POINTER && (type->traits & TYPE_IN) && (type->traits & TYPE_OUT))
        count_type(census, type->reply ?: type->inner, depth);
    if (type->kind == TYPE_STRUCT)
        count_members(census, type->members, type->count, depth);
    for (size_t i = 0; type->kind == TYPE_SWITCH && i < type->count; i++)
        count_type(census, type->branches[i].type, depth);
    for (size_t i = 0; type->kind == TYPE_APPLY && i < type->count; i++)
        count_expr(census, type->arguments[i], depth);
}

void limit_type(struct parser *parser, struct token at, const struct type *type)
{
    if (parser->schema->outer)
        count_type(&(struct census){parser, at, 0}, type, 0);
}

void limit_signature(struct parser *parser, struct token at, const struct signature *signature)
{
    struct census census = {parser, at, 0};

    count_members(&census, signature->arguments, signature->argument_count, 0);
    count_type(&census, signature->result, 0);
    count_type(&census, signature->note, 0);
    count_expr(&census, signature->fails, 0);
}
