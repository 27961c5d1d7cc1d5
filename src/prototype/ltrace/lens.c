/* Parses the types and lenses of ltrace.conf. */
#include "prototype/ltrace/reader.h"

enum { MAX_DEPTH = 32, MAX_MEMORY = 64 << 20 };

static const struct lens nothing = {.kind = LENS_VOID};
static const struct lens character = {.kind = LENS_INTEGER, .type = "i8", .trait = "character"};

static const struct {
    const char *name;
    const struct lens *lens;
} primitives[] = {
    {"void", &nothing},
    {"char", &character},
    {"short", &(const struct lens){.kind = LENS_INTEGER, .type = "i16"}},
    {"ushort", &(const struct lens){.kind = LENS_INTEGER, .type = "u16"}},
    {"int", &(const struct lens){.kind = LENS_INTEGER, .type = "int"}},
    {"uint", &(const struct lens){.kind = LENS_INTEGER, .type = "uint"}},
    {"long", &(const struct lens){.kind = LENS_INTEGER, .type = "long"}},
    {"ulong", &(const struct lens){.kind = LENS_INTEGER, .type = "ulong"}},
    {"llong", &(const struct lens){.kind = LENS_INTEGER, .type = "i64"}},
    {"ullong", &(const struct lens){.kind = LENS_INTEGER, .type = "u64"}},
    {"octal", &(const struct lens){.kind = LENS_INTEGER, .type = "uint", .trait = "octal"}},
    {"float", &(const struct lens){.kind = LENS_FLOAT, .type = "f32"}},
    {"double", &(const struct lens){.kind = LENS_FLOAT, .type = "f64"}},
    {"addr", &(const struct lens){.kind = LENS_POINTER, .inner = &nothing}},
    {"file", &(const struct lens){.kind = LENS_POINTER, .inner = &nothing}},
    {"format", &(const struct lens){.kind = LENS_FORMAT}},
};

static void *allocate(struct reader *reader, size_t size)
{
    if (reader->config->arena.used > MAX_MEMORY)
        reader_fail(reader, reader->cursor, "too much to describe");
    return arena_zalloc(&reader->config->arena, size);
}

static void check_depth(struct reader *reader, unsigned depth)
{
    if (depth > MAX_DEPTH)
        reader_fail(reader, reader->cursor, "nested more than %d deep", MAX_DEPTH);
}

/* Typedefs can nest a lens more deeply than any one line does. */
static const struct lens *keep(struct reader *reader, struct lens lens)
{
    struct lens *kept = allocate(reader, sizeof lens);

    if (lens.inner)
        lens.depth = lens.inner->depth + 1;
    check_depth(reader, lens.depth);
    *kept = lens;
    return kept;
}

static const struct lens *pointer_to(struct reader *reader, const struct lens *inner)
{
    return keep(reader, (struct lens){.kind = LENS_POINTER, .inner = inner});
}

static struct length read_limit(struct reader *reader)
{
    struct length length = {.kind = LENGTH_ARGUMENT};

    if (reader_accept_word(reader, "retval") ||
        reader_accept_numbered(reader, "arg", &length.number))
        return length;
    length.kind = LENGTH_ELEMENT;
    if (reader_accept_numbered(reader, "elt", &length.number))
        return length;
    if (*reader->cursor < '0' || *reader->cursor > '9')
        reader_fail_expecting(reader, "a length");
    return (struct length){.kind = LENGTH_NUMBER, .number = reader_expect_number(reader)};
}

static struct length read_length(struct reader *reader)
{
    struct length length = {0};

    if (!reader_accept_word(reader, "zero"))
        return read_limit(reader);
    if (reader_accept(reader, '(')) {
        length = read_limit(reader);
        reader_expect(reader, ')');
    }
    length.ends_at_zero = true;
    return length;
}

static const struct lens *read_array(struct reader *reader)
{
    struct lens array = {.kind = LENS_ARRAY};

    reader_expect(reader, '(');
    array.inner = read_lens(reader);
    reader_expect(reader, ',');
    array.length = read_length(reader);
    reader_expect(reader, ')');
    return keep(reader, array);
}

static const struct lens *read_struct(struct reader *reader)
{
    struct lens record = {.kind = LENS_STRUCT};

    if (*reader->cursor == '(')
        record.items = read_lens_list(reader, false);
    for (const struct lens_item *item = record.items; item; item = item->next)
        record.depth = MAX(record.depth, item->lens->depth + 1);
    return keep(reader, record);
}

static const char *read_enum_type(struct reader *reader)
{
    if (!reader_accept(reader, '['))
        return "int";

    const char *at = reader->cursor;
    const struct lens *lens = read_lens(reader);
    if (lens->kind != LENS_INTEGER)
        reader_fail(reader, at, "an enum's type must be an integer");
    reader_expect(reader, ']');
    return lens->type;
}

static const struct lens *read_enum(struct reader *reader)
{
    struct lens lens = {.kind = LENS_ENUM, .type = read_enum_type(reader)};
    struct lens_item *last = NULL;

    reader_expect(reader, '(');
    while (*reader->cursor != ')') {
        struct lens_item *item = allocate(reader, sizeof *item);
        item->name = reader_expect_word(reader, "a name");
        item->value = last ? last->value + 1 : 0;
        if (reader_accept(reader, '='))
            item->value = reader_expect_number(reader);
        if (last)
            last->next = item;
        else
            lens.items = item;
        last = item;
        if (!reader_accept(reader, ','))
            break;
    }
    reader_expect(reader, ')');
    return keep(reader, lens);
}

static struct lens read_operand(struct reader *reader)
{
    reader_expect(reader, '(');
    struct lens lens = *read_lens(reader);
    reader_expect(reader, ')');
    return lens;
}

static const struct lens *string_of(struct reader *reader, const struct lens *element,
                                    struct length length)
{
    struct lens array = {.kind = LENS_ARRAY, .inner = element, .length = length, .is_string = true};

    array.length.ends_at_zero = true;
    return pointer_to(reader, keep(reader, array));
}

static const struct lens *as_string(struct reader *reader, struct lens lens)
{
    if (lens.kind == LENS_POINTER && lens.inner->kind == LENS_ARRAY)
        return pointer_to(reader, as_string(reader, *lens.inner));
    if (lens.kind == LENS_POINTER)
        return string_of(reader, lens.inner, (struct length){0});
    lens.is_string = true;
    return keep(reader, lens);
}

static const struct lens *read_string(struct reader *reader)
{
    struct length length = {0};

    if (*reader->cursor == '(')
        return as_string(reader, read_operand(reader));
    if (reader_accept(reader, '[')) {
        length = read_length(reader);
        reader_expect(reader, ']');
    }
    return string_of(reader, &character, length);
}

static const struct lens *read_hex(struct reader *reader)
{
    struct lens lens = read_operand(reader);

    lens.trait = "hex";
    return keep(reader, lens);
}

static const struct lens *read_octal(struct reader *reader)
{
    struct lens lens = read_operand(reader);

    lens.trait = "octal";
    return keep(reader, lens);
}

static const struct lens *read_hidden(struct reader *reader)
{
    struct lens lens = read_operand(reader);

    lens.is_hidden = true;
    return keep(reader, lens);
}

static const struct lens *read_bool(struct reader *reader)
{
    static struct lens_item yes = {.name = "true", .value = 1};
    static const struct lens_item no = {.name = "false", .next = &yes};
    struct lens lens = read_operand(reader);

    if (lens.kind == LENS_INTEGER) {
        lens.kind = LENS_ENUM;
        lens.items = &no;
    }
    return keep(reader, lens);
}

static const struct {
    const char *name;
    const struct lens *(*read)(struct reader *reader);
} forms[] = {
    {"array", read_array},   {"struct", read_struct}, {"enum", read_enum},
    {"string", read_string}, {"hex", read_hex},       {"bitvec", read_hex},
    {"oct", read_octal},     {"hide", read_hidden},   {"bool", read_bool},
};

static const struct lens *read_named(struct reader *reader)
{
    const char *at = reader->cursor, *name = reader_expect_word(reader, "a type");
    const struct lens *lens = dict_get(&reader->config->typedefs, name);

    for (size_t i = 0; !lens && i < COUNT_OF(primitives); i++)
        if (strcmp(name, primitives[i].name) == 0)
            lens = primitives[i].lens;
    if (!lens)
        reader_fail(reader, at, "unknown type '%s'", name);
    return lens;
}

static const struct lens *read_base(struct reader *reader)
{
    struct length length = {.kind = LENGTH_ARGUMENT};

    /* An old way to write string[argN]. */
    if (reader_accept_numbered(reader, "string", &length.number))
        return string_of(reader, &character, length);
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        if (reader_accept_word(reader, forms[i].name))
            return forms[i].read(reader);
    return read_named(reader);
}

const struct lens *read_lens(struct reader *reader)
{
    check_depth(reader, ++reader->depth);
    const struct lens *lens = read_base(reader);
    while (reader_accept(reader, '*'))
        lens = pointer_to(reader, lens);
    reader->depth--;
    return lens;
}

/* ltrace takes a void among other parameters for a hidden int, and an array for its address. */
static const struct lens *as_parameter(struct reader *reader, const struct lens *lens)
{
    static const struct lens skipped = {.kind = LENS_INTEGER, .type = "int", .is_hidden = true};

    if (lens->kind == LENS_ARRAY)
        return keep(reader, (struct lens){
                                .kind = LENS_POINTER, .inner = lens, .is_hidden = lens->is_hidden});
    return lens->kind == LENS_VOID ? &skipped : lens;
}

/* One + makes outputs of all the parameters after it too. */
const struct lens_item *read_lens_list(struct reader *reader, bool are_parameters)
{
    struct lens_item head = {0}, *last = &head;

    reader_expect(reader, '(');
    while (*reader->cursor != ')') {
        struct lens_item *item = allocate(reader, sizeof *item);
        item->is_output = (are_parameters && reader_accept(reader, '+')) || last->is_output;
        item->lens = read_lens(reader);
        if (item->lens->kind == LENS_VOID && last == &head && *reader->cursor == ')')
            break;
        if (are_parameters)
            item->lens = as_parameter(reader, item->lens);
        last->next = item;
        last = item;
        if (!reader_accept(reader, ','))
            break;
    }
    reader_expect(reader, ')');
    return head.next;
}
