/* Writes ltrace's prototypes in the description language. What that cannot say is left out: a
 * pointer to it is an address, and the arguments end where one is passed by value. */
#include "prototype/ltrace/config.h"

#include "arch/convention.h"
#include "base/buffer.h"

#include <inttypes.h>

/* What a lens has become. */
enum outcome {
    UNSAID,
    FIXED_SIZE,
    OPEN_ENDED, /* nothing can be laid out after it */
};

/* A struct or an enum, which needs a name. */
struct declared {
    enum outcome outcome;
    char name[sizeof "type18446744073709551615"];
};

struct translator {
    struct schema *schema;
    const struct ltrace_function *function;
    struct arena arena;
    struct map declared; /* by an enum's lens, or by a struct's items */
    size_t declared_count;
    struct error *error;
};

/* What a length can refer to: the arguments and the result, or else a struct's elements. */
struct context {
    enum length_kind kind;
    const struct lens_item *items;
    size_t count;
    const struct lens *result;
};

static enum outcome add_type(struct translator *translator, struct buffer *out,
                             const struct lens *lens, const struct context *context);

static void parse(struct translator *translator, struct buffer *text)
{
    const struct ltrace_function *function = translator->function;

    if (!translator->error)
        translator->error = schema_parse(translator->schema,
                                         (struct source_file){function->path, buffer_text(text),
                                                              function->line, function->column});
}

static bool is_integer(const struct lens *lens)
{
    return lens && (lens->kind == LENS_INTEGER || lens->kind == LENS_ENUM);
}

static const struct lens *referent_of(struct length length, const struct context *context)
{
    const struct lens_item *item = context->items;

    if (length.kind != context->kind || length.number > context->count)
        return NULL;
    if (length.number == 0)
        return context->result;
    while (--length.number > 0)
        item = item->next;
    return item->lens;
}

static enum outcome add_length(struct buffer *out, struct length length,
                               const struct context *context)
{
    if (length.kind == LENGTH_NONE)
        return OPEN_ENDED;
    if (length.kind == LENGTH_NUMBER) {
        buffer_add_format(out, "[%" PRIu64 "]", length.number);
        return length.number > 0 ? FIXED_SIZE : OPEN_ENDED;
    }
    if (!is_integer(referent_of(length, context)))
        return UNSAID;
    if (length.number == 0)
        buffer_add(out, "[max(ret, 0)]");
    else
        buffer_add_format(out, "[max(%s%" PRIu64 ", 0)]",
                          length.kind == LENGTH_ARGUMENT ? "arg" : "elt", length.number);
    return OPEN_ENDED;
}

static void name_anew(struct translator *translator, struct declared *declared)
{
    snprintf(declared->name, sizeof declared->name, "type%zu", translator->declared_count++);
}

/* Brackets after `in T` would bind to the T, so an array's element gets a name first. */
static enum outcome add_element(struct translator *translator, struct buffer *out,
                                const struct lens *lens)
{
    auto_buffer struct buffer text = {0};
    struct declared alias;

    name_anew(translator, &alias);
    buffer_add_format(&text, "type %s = ", alias.name);
    if (add_type(translator, &text, lens, &(struct context){0}) != FIXED_SIZE)
        return UNSAID;
    parse(translator, &text);
    buffer_add(out, alias.name);
    return FIXED_SIZE;
}

static enum outcome add_array(struct translator *translator, struct buffer *out,
                              const struct lens *array, const struct context *context)
{
    const struct lens *element = array->inner;
    bool of_bytes = element->kind == LENS_INTEGER && strcmp(element->type, "i8") == 0;

    if (of_bytes && (array->is_string || array->length.ends_at_zero))
        buffer_add(out, array->length.ends_at_zero ? "chars" : "bytes");
    else if (array->length.ends_at_zero || add_element(translator, out, element) == UNSAID)
        return UNSAID;
    return add_length(out, array->length, context);
}

static void add_pointer(struct translator *translator, struct buffer *out,
                        const struct lens *pointee, const struct context *context, bool is_output)
{
    size_t start = out->length;

    is_output |= pointee->length.kind == LENGTH_ARGUMENT && pointee->length.number == 0;
    buffer_add(out, is_output ? "out " : "in ");
    if (add_type(translator, out, pointee, context) == UNSAID) {
        out->length = start;
        buffer_add(out, "ptr");
    }
}

static enum outcome add_constants(struct buffer *out, const struct lens *lens)
{
    buffer_add_format(out, ": %s {", lens->type);
    for (const struct lens_item *item = lens->items; item; item = item->next)
        buffer_add_format(out, "\"%s\" = %" PRIu64 ", ", item->name, item->value);
    return FIXED_SIZE;
}

static enum outcome add_fields(struct translator *translator, struct buffer *out,
                               const struct lens *lens)
{
    struct context context = {.kind = LENGTH_ELEMENT, .items = lens->items};
    enum outcome outcome = UNSAID;
    size_t number = 0;

    for (const struct lens_item *item = lens->items; item; item = item->next)
        context.count++;
    if (context.count > MAX_USER_TYPE_PARTS)
        return UNSAID;
    buffer_add(out, " {");
    for (const struct lens_item *item = lens->items; item; item = item->next) {
        buffer_add_format(out, "elt%zu: ", ++number);
        outcome = add_type(translator, out, item->lens, &context);
        if (outcome != FIXED_SIZE && item->next)
            return UNSAID;
        buffer_add(out, item->lens->is_hidden ? " @hidden, " : " @nameless, ");
    }
    return outcome;
}

static const struct declared *declare(struct translator *translator, const struct lens *lens)
{
    auto_buffer struct buffer text = {0};
    bool is_enum = lens->kind == LENS_ENUM;
    uintptr_t key = is_enum ? (uintptr_t)lens : (uintptr_t)lens->items;
    struct declared *declared = map_get(&translator->declared, key);

    if (declared)
        return declared;
    declared = ARENA_NEW(&translator->arena, struct declared);
    map_put(&translator->declared, key, declared);
    name_anew(translator, declared);
    buffer_add_format(&text, "%s %s", is_enum ? "enum" : "struct", declared->name);
    declared->outcome = is_enum ? add_constants(&text, lens) : add_fields(translator, &text, lens);
    buffer_add(&text, "}");
    if (declared->outcome != UNSAID)
        parse(translator, &text);
    return declared;
}

static enum outcome add_type(struct translator *translator, struct buffer *out,
                             const struct lens *lens, const struct context *context)
{
    const struct declared *declared;

    if (translator->error)
        return UNSAID;
    switch (lens->kind) {
    case LENS_VOID:
        return UNSAID;
    case LENS_INTEGER:
    case LENS_FLOAT:
        buffer_add(out, lens->type);
        if (lens->kind == LENS_INTEGER && lens->trait)
            buffer_add_format(out, " @%s", lens->trait);
        break;
    case LENS_ENUM:
    case LENS_STRUCT:
        declared = declare(translator, lens);
        buffer_add(out, declared->name);
        return declared->outcome;
    case LENS_POINTER:
        add_pointer(translator, out, lens->inner, context, false);
        break;
    case LENS_ARRAY:
        return add_array(translator, out, lens, context);
    case LENS_FORMAT:
        buffer_add(out, "string");
        break;
    }
    return FIXED_SIZE;
}

/* How a value is stored, or NULL if that is unknown. */
static const struct type *storage_of(struct translator *translator, const struct lens *lens)
{
    const char *name = lens->type ?: "ptr";

    if (lens->kind == LENS_ARRAY)
        return NULL;
    if (lens->kind == LENS_STRUCT) {
        const struct declared *declared = declare(translator, lens);
        if (declared->outcome != FIXED_SIZE || translator->error)
            return NULL;
        name = declared->name;
    }
    return schema_find_type(translator->schema, name)->type;
}

/* How many of the parameters are where the description language would look for them. */
static size_t count_plain_parameters(struct translator *translator, size_t words)
{
    const struct abi *abi = &translator->schema->abi;
    size_t count = 0, floats = 0;

    for (const struct lens_item *item = translator->function->parameters; item; item = item->next) {
        const struct type *type = storage_of(translator, item->lens);
        if (!type || (type->kind != TYPE_FLOAT && !type_passes_as_integer(type)))
            break;
        if (type->kind == TYPE_FLOAT && abi->float_registers > 0)
            floats++;
        else
            words += howmany(type->size, abi->word_size);
        if (words > MAX_ARGUMENT_WORDS || floats > abi->float_registers)
            break;
        count++;
        if (item->lens->kind == LENS_FORMAT)
            break;
    }
    return count;
}

static void add_arguments(struct translator *translator, struct buffer *out,
                          const struct context *context)
{
    const struct lens_item *item = context->items;

    for (size_t i = 1; i <= context->count; i++, item = item->next) {
        buffer_add_format(out, "arg%zu: ", i);
        if (item->lens->kind == LENS_FORMAT) {
            buffer_add(out, "printf_format, ...");
            return;
        }
        if (item->lens->kind == LENS_POINTER)
            add_pointer(translator, out, item->lens->inner, context, item->is_output);
        else
            add_type(translator, out, item->lens, context);
        buffer_add(out, item->lens->is_hidden ? " @hidden, " : ", ");
    }
    if (item)
        buffer_add(out, "...");
}

static void translate_function(struct translator *translator)
{
    const struct ltrace_function *function = translator->function;
    const struct convention *convention = arch_convention(&translator->schema->abi);
    const struct lens *result = function->result;
    struct context context = {LENGTH_ARGUMENT, function->parameters, 0, result};
    bool is_aggregate = result->kind == LENS_STRUCT || result->kind == LENS_ARRAY;
    auto_buffer struct buffer text = {0};

    buffer_add_format(&text, "func \"%s\"(", function->name);
    if (is_aggregate && convention->result_address_is_argument) {
        const struct type *type = storage_of(translator, result);
        bool in_memory = type && type->size > convention->largest_register_result;
        buffer_add(&text, in_memory ? "_: ptr, " : "");
        context.count = type ? count_plain_parameters(translator, in_memory) : 0;
    } else {
        context.count = count_plain_parameters(translator, 0);
    }
    add_arguments(translator, &text, &context);
    buffer_add(&text, ") -> ");
    if (result->kind == LENS_VOID || result->is_hidden)
        buffer_add(&text, "none");
    else if (is_aggregate)
        buffer_add(&text, "unknown");
    else
        add_type(translator, &text, result, &context);
    parse(translator, &text);
}

struct error *ltrace_translate(const struct ltrace_config *config, struct schema *schema)
{
    struct translator translator = {.schema = schema};
    struct dict last_of_name = {0};

    vector_each(function, &config->functions)
        dict_put(&last_of_name, function->name, function);
    vector_each(function, &config->functions) {
        translator.function = function;
        if (!translator.error && dict_get(&last_of_name, function->name) == function)
            translate_function(&translator);
    }
    dict_free(&last_of_name);
    map_free(&translator.declared);
    arena_free(&translator.arena);
    return translator.error;
}
