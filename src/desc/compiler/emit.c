/* Every node becomes an array, of one item or more, and equal arrays are written once: most of
 * what two ABIs declare is the same. Each function returns the name of what it wrote. */
#include "desc/compiler/emit.h"

#include "base/buffer.h"

#include <inttypes.h>

struct emitter {
    FILE *out;
    struct arena arena;
    struct dict by_text;
    struct map by_address;
    unsigned next_number;
};

static const char *emit_type(struct emitter *emitter, const struct type *type);
static const char *emit_signature(struct emitter *emitter, const struct signature *signature);

static const char *keep(struct emitter *emitter, struct buffer *text)
{
    char *kept = arena_copy(&emitter->arena, text->bytes, text->length);

    buffer_free(text);
    return kept;
}

/* Consumes items. */
static const char *define(struct emitter *emitter, const char *c_type, struct buffer *items)
{
    if (items->length == 0)
        return "0";

    auto_free char *key = xasprintf("%s %s", c_type, buffer_text(items));
    const char *name = dict_get(&emitter->by_text, key);
    if (!name) {
        struct buffer text = {0};
        buffer_add_format(&text, "d%u", emitter->next_number++);
        name = keep(emitter, &text);
        dict_put(&emitter->by_text, key, (void *)name);
        fprintf(emitter->out, "static const %s %s[] = {%s};\n", c_type, name, buffer_text(items));
    }
    buffer_free(items);
    return name;
}

static const char *recall(const struct emitter *emitter, const void *node)
{
    return node ? map_get(&emitter->by_address, (uintptr_t)node) : "0";
}

static const char *remember(struct emitter *emitter, const void *node, const char *name)
{
    map_put(&emitter->by_address, (uintptr_t)node, (void *)name);
    return name;
}

static const char *quote(struct emitter *emitter, const char *string)
{
    struct buffer text = {0};

    if (!string)
        return "0";
    buffer_add_char(&text, '"');
    for (; *string; string++) {
        if (strchr("\"\\?", *string))
            buffer_add_char(&text, '\\');
        buffer_add_char(&text, *string);
    }
    buffer_add_char(&text, '"');
    return keep(emitter, &text);
}

static const char *emit_expr(struct emitter *emitter, const struct expr *expr)
{
    struct buffer text = {0};

    if (!expr)
        return "0";
    buffer_add_format(&text, "{%d, %u, %#x, %#" PRIx64 "u, %s, %s, %s}", expr->op, expr->size,
                      expr->traits, expr->number, emit_expr(emitter, expr->a),
                      emit_expr(emitter, expr->b), emit_expr(emitter, expr->c));
    return define(emitter, "struct expr", &text);
}

static const char *emit_exprs(struct emitter *emitter, const struct expr *const *exprs,
                              size_t count)
{
    struct buffer text = {0};

    for (size_t i = 0; i < count; i++)
        buffer_add_format(&text, "%s, ", emit_expr(emitter, exprs[i]));
    return define(emitter, "struct expr *const", &text);
}

static const char *emit_constants(struct emitter *emitter, const struct constant *constants,
                                  size_t count)
{
    struct buffer text = {0};

    for (size_t i = 0; i < count; i++)
        buffer_add_format(&text, "\n    {%s, %#" PRIx64 "u, %#" PRIx64 "u},",
                          quote(emitter, constants[i].name), constants[i].value,
                          constants[i].field);
    return define(emitter, "struct constant", &text);
}

static const char *emit_members(struct emitter *emitter, const struct member *members, size_t count)
{
    struct buffer text = {0};

    for (size_t i = 0; i < count; i++) {
        const struct member *member = &members[i];
        buffer_add_format(&text, "\n    {%s, %s, %u, %#x, %s, %s, %s, %s},",
                          quote(emitter, member->name), emit_type(emitter, member->type),
                          member->offset, member->traits, emit_expr(emitter, member->value),
                          emit_expr(emitter, member->condition),
                          emit_type(emitter, member->comment), quote(emitter, member->label));
    }
    return define(emitter, "struct member", &text);
}

static const char *emit_branches(struct emitter *emitter, const struct branch *branches,
                                 size_t count)
{
    struct buffer text = {0};

    for (size_t i = 0; i < count; i++)
        buffer_add_format(&text, "\n    {%#" PRIx64 "u, %s, %s},", branches[i].value,
                          emit_type(emitter, branches[i].type),
                          emit_signature(emitter, branches[i].signature));
    return define(emitter, "struct branch", &text);
}

static void add_type_details(struct emitter *emitter, const struct type *type, struct buffer *text)
{
    switch (type->kind) {
    case TYPE_ENUM:
    case TYPE_FLAGS:
        buffer_add_format(text, ".constants = %s",
                          emit_constants(emitter, type->constants, type->count));
        break;
    case TYPE_STRUCT:
    case TYPE_PARTS:
    case TYPE_NOTATION:
        buffer_add_format(text, ".members = %s", emit_members(emitter, type->members, type->count));
        break;
    case TYPE_SWITCH:
        buffer_add_format(text, ".branches = %s",
                          emit_branches(emitter, type->branches, type->count));
        break;
    case TYPE_APPLY:
        buffer_add_format(text, ".arguments = %s",
                          emit_exprs(emitter, type->arguments, type->count));
        break;
    case TYPE_POINTER:
        buffer_add_format(text, ".reply = %s", emit_type(emitter, type->reply));
        break;
    case TYPE_EXTERN:
        fprintf(emitter->out, "extern const struct extern_type extern_%s;\n", type->label);
        buffer_add_format(text, ".code = &extern_%s", type->label);
        break;
    default:
        buffer_add_char(text, '0');
    }
}

static const char *emit_type(struct emitter *emitter, const struct type *type)
{
    const char *name = recall(emitter, type);
    struct buffer text = {0};

    if (name)
        return name;
    buffer_add_format(&text, "{%d, %d, %#x, %u, %u, %u, %s, %s, %s, {", type->kind, type->role,
                      type->traits, type->size, type->alignment, type->count,
                      quote(emitter, type->label), emit_type(emitter, type->inner),
                      emit_expr(emitter, type->expr));
    add_type_details(emitter, type, &text);
    buffer_add_format(&text, "}, %s}", emit_members(emitter, type->reads, type->reads != NULL));
    return remember(emitter, type, define(emitter, "struct type", &text));
}

static const char *emit_signature(struct emitter *emitter, const struct signature *signature)
{
    const char *name = recall(emitter, signature);
    struct buffer text = {0};

    if (name)
        return name;
    buffer_add_format(&text, "{%s, %u, %u, %d, %s, %s, %s, %s, %s, %u, %s, %u}",
                      emit_members(emitter, signature->arguments, signature->argument_count),
                      signature->argument_count, signature->size, signature->variadic,
                      emit_type(emitter, signature->result), emit_type(emitter, signature->note),
                      emit_expr(emitter, signature->fails), emit_expr(emitter, signature->selector),
                      emit_branches(emitter, signature->branches, signature->branch_count),
                      signature->branch_count, emit_signature(emitter, signature->otherwise),
                      signature->float_count);
    return remember(emitter, signature, define(emitter, "struct signature", &text));
}

static const char *emit_calls(struct emitter *emitter, const struct call_desc *const *calls,
                              size_t count)
{
    struct buffer list = {0};

    for (size_t i = 0; i < count; i++) {
        const struct call_desc *call = calls[i];
        struct buffer text = {0};
        if (call)
            buffer_add_format(&text, "{%s, %s, %u, %#x, %s, %u}", quote(emitter, call->name),
                              emit_signature(emitter, call->signature), call->index, call->classes,
                              emit_calls(emitter, call->subcalls, call->subcall_count),
                              call->subcall_count);
        buffer_add_format(&list, "%s, ", define(emitter, "struct call_desc", &text));
    }
    return define(emitter, "struct call_desc *const", &list);
}

static const char *emit_libraries(struct emitter *emitter, const struct abi *abi)
{
    struct buffer text = {0};

    for (size_t i = 0; i < abi->library_count; i++) {
        const struct library_desc *library = &abi->libraries[i];
        buffer_add_format(&text, "{%s, %s, %u}, ", quote(emitter, library->pattern),
                          emit_calls(emitter, library->functions, library->function_count),
                          library->function_count);
    }
    return define(emitter, "struct library_desc", &text);
}

static const char *emit_public_types(struct emitter *emitter, const struct abi *abi)
{
    struct buffer text = {0};

    for (size_t i = 0; i < abi->public_type_count; i++) {
        const struct declaration *declaration = &abi->public_types[i];
        buffer_add_format(&text, "\n    {%s, %s, %u},", quote(emitter, declaration->name),
                          emit_type(emitter, declaration->type), declaration->parameter_count);
    }
    return define(emitter, "struct declaration", &text);
}

static void emit_abi_names(struct emitter *emitter, const struct schema *schema)
{
    fputs("const char *const abi_names[] = {", emitter->out);
    vector_each(name, &schema->abi_names)
        fprintf(emitter->out, "%s, ", quote(emitter, *name));
    fputs("0};\n", emitter->out);
}

static void emit_abis(struct emitter *emitter, const struct schema *schemas, size_t count)
{
    auto_buffer struct buffer text = {0};

    for (size_t i = 0; i < count; i++) {
        const struct abi *abi = &schemas[i].abi;
        buffer_add_format(
            &text, "    {%s, %zu, %#x, %u, %u, %s, %u, %s, %u, %s, %u, %u, %s, %u},\n",
            quote(emitter, abi->name), i, abi->audit_arch, abi->elf_machine, abi->word_size,
            emit_calls(emitter, abi->syscalls, abi->syscall_count), abi->syscall_count,
            emit_calls(emitter, abi->by_number, abi->number_count), abi->number_count,
            emit_libraries(emitter, abi), abi->library_count, abi->float_registers,
            emit_public_types(emitter, abi), abi->public_type_count);
    }
    fprintf(emitter->out, "const struct abi abis[] = {\n%s};\nconst size_t abi_count = %zu;\n",
            buffer_text(&text), count);
}

/* An ABI that does not declare the name gets NULL. */
static void emit_export(struct emitter *emitter, const struct schema *schemas, size_t count,
                        const char *name)
{
    auto_free char *symbol = xasprintf("described_%s", name);
    auto_buffer struct buffer text = {0};

    if (dict_get(&emitter->by_text, symbol))
        return;
    dict_put(&emitter->by_text, symbol, emitter);
    for (size_t i = 0; i < count; i++) {
        const struct declaration *declaration = dict_get(&schemas[i].types, name);
        buffer_add_format(&text, "%s, ",
                          emit_type(emitter, declaration ? declaration->type : NULL));
    }
    fprintf(emitter->out, "const struct type *const %s[] = {%s};\n", symbol, buffer_text(&text));
}

void emit_schemas(FILE *out, const struct schema *schemas, size_t count)
{
    struct emitter emitter = {.out = out};

    fputs("/* Generated by compile-descriptions. Do not edit. */\n#include \"desc/desc.h\"\n", out);
    emit_abis(&emitter, schemas, count);
    emit_abi_names(&emitter, schemas);
    for (size_t i = 0; i < count; i++)
        vector_each(export, &schemas[i].exports)
            emit_export(&emitter, schemas, count, export->name);

    dict_free(&emitter.by_text);
    map_free(&emitter.by_address);
    arena_free(&emitter.arena);
}
