#include "output/json_value.h"

#include "output/text_scalar.h"
#include "output/text_value.h"

#include <math.h>

/* Readers that keep numbers as doubles, jq among them, are exact up to here. */
#define MAX_EXACT ((INT64_C(1) << 53) - 1)

static const char *const side_names[SIDE_TABLES] = {
    [SIDE_TRUNCATED] = "truncated", [SIDE_HEX] = "hex",
    [SIDE_EXACT] = "exact",         [SIDE_UNREAD] = "unread",
    [SIDE_BEFORE] = "before",       [SIDE_PARSED] = "parsed",
    [SIDE_FD_PATHS] = "fd_paths",   [SIDE_FD_DETAILS] = "fd_details",
    [SIDE_PIDS] = "pids",
};

/* Few values have an entry in a side table, so a path is spelt out only for those. */
struct json_step {
    const struct json_step *outer;
    const char *name; /* NULL for an element */
    size_t position;
};

static void write_value(struct json_writer *writer, struct buffer *out, const struct value *value);

static void add_path(struct buffer *out, const struct json_step *step)
{
    if (step->outer) {
        add_path(out, step->outer);
        buffer_add_char(out, '.');
    }
    if (step->name)
        buffer_add(out, step->name);
    else
        buffer_add_unsigned(out, step->position);
}

static const char *current_path(struct json_writer *writer)
{
    writer->text.length = 0;
    add_path(&writer->text, writer->step);
    return buffer_text(&writer->text);
}

/* Starts an entry for the current path. */
static OUT_OF_LINE struct buffer *side_entry(struct json_writer *writer, enum side_table table)
{
    json_add_key(&writer->sides[table], current_path(writer));
    return &writer->sides[table];
}

static void mark_if_truncated(struct json_writer *writer, const struct value *value)
{
    if (value->traits & VALUE_TRUNCATED) {
        json_add_separator(&writer->sides[SIDE_TRUNCATED]);
        json_add_string(&writer->sides[SIDE_TRUNCATED], current_path(writer));
    }
}

static inline void write_at(struct json_writer *writer, struct buffer *out,
                            const struct json_step *step, const struct value *value)
{
    const struct json_step *before = writer->step;

    writer->step = step;
    write_value(writer, out, value);
    writer->step = before;
}

static void add_decimal(struct buffer *out, const struct value *value)
{
    if (value->traits & VALUE_SIGNED)
        buffer_add_signed(out, (int64_t)value->number);
    else
        buffer_add_unsigned(out, value->number);
}

/* A number that JSON's readers would get wrong is null, and a string in a side table. */
static void write_number(struct json_writer *writer, struct buffer *out, const struct value *value,
                         void (*add)(struct buffer *, const struct value *), bool is_safe)
{
    if (is_safe) {
        add(out, value);
        return;
    }
    struct buffer *exact = side_entry(writer, SIDE_EXACT);
    buffer_add_char(exact, '"');
    add(exact, value);
    buffer_add_char(exact, '"');
    buffer_add(out, "null");
}

static bool fits_double(const struct value *integer)
{
    bool negative = (integer->traits & VALUE_SIGNED) && (int64_t)integer->number < 0;

    return (negative ? -integer->number : integer->number) <= MAX_EXACT;
}

/* For what is a name or a term by nature: its text form is the best string for it. */
static OUT_OF_LINE void add_as_text(struct json_writer *writer, struct buffer *out,
                                    const struct value *value)
{
    struct value plain = *value;

    plain.comment = NULL;
    plain.role = ROLE_NONE;
    plain.traits &= ~(VALUE_BRACKETED | VALUE_LATE | VALUE_COMMENTED);
    if (plain.kind == VALUE_ENUM)
        plain.text = NULL;
    writer->text.length = 0;
    text_add_value(&writer->text, &(struct text_style){0}, &plain);
    json_add_string(out, buffer_text(&writer->text));
}

/* Flags and joined values make one flat list of strings. */
static OUT_OF_LINE void add_terms(struct json_writer *writer, struct buffer *out,
                                  const struct value *value)
{
    if (value->kind != VALUE_FLAGS && value->kind != VALUE_JOINED) {
        json_add_separator(out);
        add_as_text(writer, out, value);
        return;
    }
    value_each(child, value)
        add_terms(writer, out, child);
    if (value->kind == VALUE_FLAGS && value->rest != 0)
        add_terms(writer, out,
                  &(struct value){.kind = VALUE_INTEGER,
                                  .traits = value->traits & (VALUE_HEX | VALUE_OCTAL),
                                  .number = value->rest});
}

static inline const struct value *meaning_of(const struct value *value)
{
    for (;;) {
        if (value->kind == VALUE_CHANGED)
            value = value->last->kind == VALUE_PENDING ? value->first : value->last;
        else if ((value->kind == VALUE_NOTATION || value->kind == VALUE_ARRAY) && value->meaning)
            value = value->meaning;
        else if (value->kind == VALUE_NOTATION && value->first && value->first == value->last)
            value = value->first;
        else
            return value;
    }
}

/* The key under which a value of varying shape is wrapped; NULL for an object or a null. */
static const char *shape_key(const struct value *value)
{
    switch (value->kind) {
    case VALUE_INTEGER:
    case VALUE_FLOAT:
        return "number";
    case VALUE_ENUM:
        return value->traits & VALUE_NUMERIC ? "number" : "name";
    case VALUE_ADDRESS:
        return value->number ? "address" : NULL;
    case VALUE_BYTES:
    case VALUE_DATE:
    case VALUE_NAME:
        return "string";
    case VALUE_FLAGS:
    case VALUE_JOINED:
        return "names";
    case VALUE_ARRAY:
        if (!value->first || value->first->index)
            return "list";
        value = meaning_of(value->first);
        return value->kind == VALUE_INTEGER ? "numbers" : shape_key(value) ? "items" : "list";
    case VALUE_NOTATION:
        return value->first ? NULL : "string";
    default:
        return NULL;
    }
}

/* As write_at, but wrapped if its shape varies. */
static inline void write_shaped(struct json_writer *writer, struct buffer *out,
                                const struct json_step *step, const struct value *value)
{
    const char *shape =
        value && (value->traits & VALUE_VARIES) ? shape_key(meaning_of(value)) : NULL;

    if (!shape) {
        write_at(writer, out, step, value);
        return;
    }
    buffer_add_char(out, '{');
    json_add_key(out, shape);
    write_at(writer, out, &(struct json_step){step, shape}, value);
    buffer_add_char(out, '}');
}

static inline void write_member(struct json_writer *writer, struct buffer *out, const char *key,
                                const struct value *value)
{
    json_add_key(out, key);
    write_shaped(writer, out, &(struct json_step){writer->step, key}, value);
}

static bool is_placeholder(const char *name)
{
    return name[0] == '_' && name[1] == '\0';
}

static OUT_OF_LINE void write_object(struct json_writer *writer, struct buffer *out,
                                     const struct value *value)
{
    buffer_add_char(out, '{');
    value_each(field, value)
        if (field->name && !(field->traits & VALUE_TEXT_ONLY) && !is_placeholder(field->name))
            write_member(writer, out, field->name, field);
    buffer_add_char(out, '}');
    mark_if_truncated(writer, value);
}

static void write_element(struct json_writer *writer, struct buffer *out, size_t position,
                          const struct value *element)
{
    struct json_step step = {writer->step, NULL, position};

    json_add_separator(out);
    if (!element->index) {
        write_shaped(writer, out, &step, element);
        return;
    }
    buffer_add(out, "{\"index\":");
    add_as_text(writer, out, element->index);
    json_add_key(out, "value");
    write_shaped(writer, out, &(struct json_step){&step, "value"}, element);
    buffer_add_char(out, '}');
}

static OUT_OF_LINE void write_array(struct json_writer *writer, struct buffer *out,
                                    const struct value *value)
{
    size_t position = 0;

    buffer_add_char(out, '[');
    value_each(element, value)
        if (!(element->traits & VALUE_TEXT_ONLY))
            write_element(writer, out, position++, element);
    buffer_add_char(out, ']');
    mark_if_truncated(writer, value);
}

/* Writes into one side table a value that may add to the others, or to that one. */
static OUT_OF_LINE void write_aside(struct json_writer *writer, enum side_table table,
                                    const struct value *value)
{
    auto_buffer struct buffer text = {0};
    auto_free char *path = xstrdup(current_path(writer));
    struct json_step root = {NULL, side_names[table]};

    write_shaped(writer, &text, &(struct json_step){&root, path}, value);
    buffer_add_bytes(side_entry(writer, table), text.bytes, text.length);
}

static OUT_OF_LINE void write_referent(struct json_writer *writer, const struct value *value)
{
    const struct value *details = value_child(value->referent, "details");

    if (!value_is_fd(value)) {
        write_aside(writer, SIDE_PIDS, value->referent);
        return;
    }
    write_aside(writer, SIDE_FD_PATHS, value_child(value->referent, "path"));
    if (details)
        write_aside(writer, SIDE_FD_DETAILS, details);
}

static OUT_OF_LINE void write_bytes(struct json_writer *writer, struct buffer *out,
                                    const struct value *value)
{
    size_t length = value_text_length(value);

    if (!json_add_bytes(out, value->text, length))
        json_add_hex_bytes(side_entry(writer, SIDE_HEX), value->text, length);
    mark_if_truncated(writer, value);
}

static void write_meaning(struct json_writer *writer, struct buffer *out, const struct value *value)
{
    switch (value->kind) {
    case VALUE_ENUM:
    case VALUE_INTEGER:
        if (value->kind == VALUE_INTEGER || (value->traits & VALUE_NUMERIC))
            write_number(writer, out, value, add_decimal, fits_double(value));
        else
            add_as_text(writer, out, value);
        break;
    case VALUE_PENDING:
    case VALUE_UNREAD:
    case VALUE_ADDRESS:
        if (value->number != 0)
            json_add_address(value->kind == VALUE_UNREAD ? side_entry(writer, SIDE_UNREAD) : out,
                             value->number);
        if (value->number == 0 || value->kind == VALUE_UNREAD)
            buffer_add(out, "null");
        break;
    case VALUE_FLOAT:
        write_number(writer, out, value, text_add_float, isfinite(value_as_double(value)));
        break;
    case VALUE_BYTES:
        write_bytes(writer, out, value);
        break;
    case VALUE_FLAGS:
    case VALUE_JOINED:
        buffer_add_char(out, '[');
        add_terms(writer, out, value);
        buffer_add_char(out, ']');
        break;
    case VALUE_ARRAY:
        write_array(writer, out, value);
        break;
    default:
        if (value->kind == VALUE_STRUCT || value->first)
            write_object(writer, out, value);
        else
            add_as_text(writer, out, value);
    }
}

static void write_value(struct json_writer *writer, struct buffer *out, const struct value *value)
{
    if (!value) {
        buffer_add(out, "null");
        return;
    }
    if (value->kind == VALUE_CHANGED && value->last->kind != VALUE_PENDING)
        write_aside(writer, SIDE_BEFORE, value->first);
    if (value->traits & VALUE_PARSED)
        write_aside(writer, SIDE_PARSED, value->first);
    value = meaning_of(value);
    if (value_referent(value))
        write_referent(writer, value);
    write_meaning(writer, out, value);
}

void json_add_value_member(struct json_writer *writer, struct buffer *out, const char *key,
                           const struct value *value)
{
    write_member(writer, out, key, value);
}

void json_add_side_tables(struct json_writer *writer, struct buffer *out)
{
    for (size_t i = 0; i < SIDE_TABLES; i++) {
        struct buffer *table = &writer->sides[i];
        if (table->length == 0)
            continue;
        json_add_key(out, side_names[i]);
        buffer_add_char(out, i == SIDE_TRUNCATED ? '[' : '{');
        buffer_add_bytes(out, table->bytes, table->length);
        buffer_add_char(out, i == SIDE_TRUNCATED ? ']' : '}');
        table->length = 0;
    }
    arena_reset(&writer->scratch);
}

void json_writer_free(struct json_writer *writer)
{
    arena_free(&writer->scratch);
    buffer_free(&writer->text);
    for (size_t i = 0; i < SIDE_TABLES; i++)
        buffer_free(&writer->sides[i]);
}

void json_end_object(struct json_writer *writer, struct buffer *out)
{
    json_add_side_tables(writer, out);
    buffer_add(out, "}\n");
}
