/* The names that users' files may use: as the build declares them, and as they are when a file is
 * loaded. */
#include "desc/parse/parser.h"

/* public { type ... } */
void parse_public(struct parser *parser)
{
    struct abi *abi = &parser->schema->abi;

    parser_expect(parser, "{");
    while (parser_list_continues(parser, "}")) {
        struct token name = parser_expect_name(parser);
        const struct declaration *declaration = schema_find_type(parser->schema, name.text);

        if (!declaration)
            parser_fail(parser, name, "unknown type '%s'", name.text);
        PARSER_APPEND(parser, abi->public_types, abi->public_type_count, *declaration);
    }
}

static void add_constants_of(struct schema *schema, const struct type *type)
{
    for (size_t i = 0; i < type->count; i++) {
        struct expr *number = ARENA_NEW(&schema->arena, struct expr);

        *number = (struct expr){.op = EXPR_NUMBER,
                                .traits = type->traits & TYPE_SIGNED,
                                .number = type->constants[i].value};
        dict_put(&schema->constants, type->constants[i].name, number);
    }
}

void schema_init_public(struct schema *schema, const struct abi *abi, const char *const *abi_names)
{
    *schema = (struct schema){.abi = {.name = abi->name,
                                      .word_size = abi->word_size,
                                      .float_registers = abi->float_registers}};
    for (; *abi_names; abi_names++)
        vector_push(&schema->abi_names, *abi_names);
    for (size_t i = 0; i < abi->public_type_count; i++) {
        const struct declaration *declaration = &abi->public_types[i];
        dict_put(&schema->types, declaration->name, (void *)declaration);
        if (declaration->type->kind == TYPE_ENUM || declaration->type->kind == TYPE_FLAGS)
            add_constants_of(schema, declaration->type);
    }
    schema->wide_alignment = schema_find_type(schema, "u64")->type->alignment;
}

void schema_init_users(struct schema *schema, const struct schema *outer)
{
    *schema = (struct schema){.outer = outer,
                              .abi = {.name = outer->abi.name,
                                      .word_size = outer->abi.word_size,
                                      .float_registers = outer->abi.float_registers},
                              .wide_alignment = outer->wide_alignment};
    vector_each(name, &outer->abi_names)
        vector_push(&schema->abi_names, *name);
}
