#include "output/text_value.h"

#include "output/text_scalar.h"

struct writer {
    struct buffer *out;
    struct text_style style;
    bool returned;
    bool stopped; /* it met a value that must wait, and writes nothing more */
};

static inline void write_value(struct writer *writer, const struct value *value);

static inline void put(struct writer *writer, const char *text)
{
    if (!writer->stopped)
        buffer_add(writer->out, text);
}

/* What is painted has one color throughout. Returns what end_paint needs. */
static bool begin_paint(struct writer *writer, enum color color)
{
    if (!writer->style.colored || color == COLOR_PLAIN)
        return false;
    color_switch(writer->out, color);
    writer->style.colored = false;
    return true;
}

static void end_paint(struct writer *writer, bool begun)
{
    if (!begun)
        return;
    color_switch(writer->out, COLOR_PLAIN);
    writer->style.colored = true;
}

/* Stops the writer at a value that must wait. */
static inline bool is_ready(struct writer *writer, const struct value *value)
{
    if (value->kind == VALUE_PENDING || ((value->traits & VALUE_LATE) && !writer->returned))
        writer->stopped = true;
    return !writer->stopped;
}

/* Writes the separator that leads up to a value, unless the value must wait. */
static inline bool lead(struct writer *writer, const struct value *value, const char *separator)
{
    if (!is_ready(writer, value))
        return false;
    if (*separator)
        buffer_add(writer->out, separator);
    return true;
}

static OUT_OF_LINE void write_children(struct writer *writer, const struct value *value,
                                       const char *separator)
{
    value_each(child, value)
        if (lead(writer, child, child == value->first ? "" : separator))
            write_value(writer, child);
}

/* A comment holds names, whatever the style outside it. */
static void write_comment(struct writer *writer, const struct value *value,
                          void (*write)(struct writer *, const struct value *))
{
    enum constant_style outside = writer->style.constants;

    if (!lead(writer, value, " "))
        return;

    bool painted = begin_paint(writer, COLOR_COMMENT);
    put(writer, "/* ");
    writer->style.constants = CONSTANTS_NAMED;
    write(writer, value);
    writer->style.constants = outside;
    put(writer, " */");
    end_paint(writer, painted);
}

static void write_names(struct writer *writer, const struct value *value)
{
    if (!value->first) {
        put(writer, value->text);
        return;
    }
    write_children(writer, value, value->kind == VALUE_ENUM ? " or " : "|");
    if (value->kind == VALUE_FLAGS && value->rest != 0) {
        put(writer, "|");
        text_add_integer(writer->out, value->rest, value->traits);
    }
}

static OUT_OF_LINE void write_symbolic(struct writer *writer, const struct value *value)
{
    bool labelled = value->text && (value->kind == VALUE_ENUM || value->number != 0);

    if (value->first && writer->style.constants == CONSTANTS_NAMED &&
        !(value->traits & VALUE_COMMENTED)) {
        write_names(writer, value);
        return;
    }

    bool painted = begin_paint(writer, COLOR_VALUE);
    text_add_integer(writer->out, value->number, value->traits);
    end_paint(writer, painted);
    if (writer->style.constants != CONSTANTS_RAW && (value->first || labelled))
        write_comment(writer, value, write_names);
}

static void write_template(struct writer *writer, const struct value *value)
{
    const struct value *child = value->first;

    for (const char *c = value->text; *c && !writer->stopped; c++) {
        if (*c != '%') {
            buffer_add_char(writer->out, *c);
        } else if (child) {
            write_value(writer, child);
            child = child->next;
        }
    }
}

static OUT_OF_LINE void write_notation(struct writer *writer, const struct value *value)
{
    if (!value->raw || writer->style.constants == CONSTANTS_NAMED) {
        write_template(writer, value);
        return;
    }
    write_value(writer, value->raw);
    if (writer->style.constants == CONSTANTS_BOTH)
        write_comment(writer, value, write_template);
}

static void write_spliced(struct writer *writer, const struct value *array, bool is_first);

static inline void write_field(struct writer *writer, const struct value *field, bool is_first,
                               bool named)
{
    if (field->traits & VALUE_ASIDE) {
        write_comment(writer, field, write_value);
        return;
    }
    if (field->traits & VALUE_SPLICED) {
        write_spliced(writer, field, is_first);
        return;
    }
    if (!is_ready(writer, field))
        return;
    if (!is_first)
        buffer_add(writer->out, ", ");
    if (named && field->name && !(field->traits & VALUE_NAMELESS)) {
        buffer_add(writer->out, field->name);
        buffer_add_char(writer->out, '=');
    }
    write_value(writer, field);
}

static void write_spliced(struct writer *writer, const struct value *array, bool is_first)
{
    value_each(element, array)
        write_field(writer, element, is_first, false);
    if (array->traits & VALUE_TRUNCATED)
        put(writer, ", ...");
}

static inline void write_ellipsis(struct writer *writer, const struct value *list,
                                  const char *separator)
{
    if (list->traits & VALUE_TRUNCATED) {
        put(writer, list->first ? separator : "");
        put(writer, "...");
    }
}

static OUT_OF_LINE void write_struct(struct writer *writer, const struct value *value)
{
    put(writer, "{");
    value_each(field, value)
        write_field(writer, field, field == value->first, true);
    write_ellipsis(writer, value, ", ");
    put(writer, "}");
}

static OUT_OF_LINE void write_array(struct writer *writer, const struct value *value)
{
    const char *separator = value->traits & VALUE_SPACED ? " " : ", ";

    if (value->traits & VALUE_INVERTED)
        put(writer, "~");
    put(writer, "[");
    value_each(element, value) {
        if (!lead(writer, element, element == value->first ? "" : separator))
            return;
        if (element->index) {
            put(writer, "[");
            write_value(writer, element->index);
            put(writer, "]=");
        }
        write_value(writer, element);
    }
    write_ellipsis(writer, value, separator);
    if ((value->traits & VALUE_TRUNCATED) && value->number != 0)
        write_comment(writer, &(struct value){.kind = VALUE_ADDRESS, .number = value->number},
                      write_value);
    put(writer, "]");
}

static OUT_OF_LINE void write_name(struct writer *writer, const struct value *value)
{
    put(writer, value->text);
}

static void write_bare(struct writer *writer, const struct value *value)
{
    switch (value->kind) {
    case VALUE_PENDING:
        writer->stopped = true;
        break;
    case VALUE_FLOAT:
        text_add_float(writer->out, value);
        break;
    case VALUE_INTEGER:
        text_add_number(writer->out, &writer->style, value);
        break;
    case VALUE_ADDRESS:
    case VALUE_UNREAD:
        text_add_address(writer->out, &writer->style, value);
        break;
    case VALUE_BYTES:
        text_add_bytes(writer->out, &writer->style, value);
        break;
    case VALUE_NAME:
        write_name(writer, value);
        break;
    case VALUE_JOINED:
        if (value->first && !(value->traits & VALUE_TOGETHER))
            write_children(writer, value, "|");
        else
            write_symbolic(writer, value);
        break;
    case VALUE_ENUM:
    case VALUE_FLAGS:
        write_symbolic(writer, value);
        break;
    case VALUE_STRUCT:
        write_struct(writer, value);
        break;
    case VALUE_ARRAY:
        write_array(writer, value);
        break;
    case VALUE_CHANGED:
        write_children(writer, value, " => ");
        break;
    case VALUE_NOTATION:
        write_notation(writer, value);
        break;
    case VALUE_DATE:
        text_add_date(writer->out, value);
        break;
    }
}

static void write_unquoted(struct writer *writer, const struct value *bytes)
{
    quote_bytes(writer->out, bytes->text, bytes->length, writer->style.hex, "<>");
}

static void write_fd_referent(struct writer *writer, const struct value *referent)
{
    const struct value *path = value_child(referent, "path");
    const struct value *details = value_child(referent, "details");
    bool with_path = !details || (details->traits & VALUE_ASIDE);

    put(writer, "<");
    if (with_path)
        write_unquoted(writer, path);
    if (details) {
        put(writer, with_path ? "<" : "");
        write_value(writer, details);
        put(writer, with_path ? ">" : "");
    }
    put(writer, path->traits & VALUE_DELETED ? ">(deleted)" : ">");
}

/* Parsers of strace's log know the comment by these words. */
static void write_id_referent(struct writer *writer, const struct value *referent)
{
    const struct value *comm = value_child(referent, "comm"), *id = value_child(referent, "id");

    if (comm) {
        put(writer, "<");
        write_unquoted(writer, comm);
        put(writer, ">");
    }
    if (id) {
        put(writer, " /* ");
        write_value(writer, id);
        put(writer, " in strace's PID NS */");
    }
}

static enum color color_of(const struct value *value)
{
    switch (value->kind) {
    case VALUE_INTEGER:
    case VALUE_FLOAT:
    case VALUE_ADDRESS:
    case VALUE_UNREAD:
    case VALUE_BYTES:
        return COLOR_VALUE;
    case VALUE_NAME:
        return COLOR_CONSTANT;
    default:
        return COLOR_PLAIN;
    }
}

static OUT_OF_LINE void write_adorned(struct writer *writer, const struct value *value)
{
    if (value->traits & VALUE_BRACKETED)
        put(writer, "[");

    bool painted = begin_paint(writer, color_of(value));
    write_bare(writer, value);
    end_paint(writer, painted);
    if (value_referent(value))
        (value_is_fd(value) ? write_fd_referent : write_id_referent)(writer, value->referent);
    if (value->traits & VALUE_BRACKETED)
        put(writer, "]");
    if (value->comment)
        write_comment(writer, value->comment, write_value);
}

static inline void write_value(struct writer *writer, const struct value *value)
{
    if (writer->stopped)
        return;
    if (writer->style.colored || (value->traits & VALUE_BRACKETED) || value->referent ||
        value->comment)
        write_adorned(writer, value);
    else
        write_bare(writer, value);
}

void text_add_value(struct buffer *out, const struct text_style *style, const struct value *value)
{
    write_value(&(struct writer){out, *style, .returned = true}, value);
}

void text_add_arguments(struct buffer *out, const struct text_style *style,
                        const struct value *arguments, bool returned,
                        struct text_progress *progress)
{
    struct writer writer = {out, *style, returned, false};
    size_t index = 0;

    if (progress->complete)
        return;
    value_each(argument, arguments) {
        if (index++ < progress->arguments)
            continue;

        /* An argument that was begun at entry is written again, less the part that is out. */
        size_t start = out->length;
        write_field(&writer, argument, index == 1,
                    style->argument_names || (argument->traits & VALUE_NAMED));
        size_t length = out->length - start;
        if (progress->bytes > 0)
            buffer_cut(out, start, MIN(progress->bytes, length));
        progress->bytes = writer.stopped ? length : 0;
        if (writer.stopped)
            return;
        progress->arguments++;
    }
    write_ellipsis(&writer, arguments, ", ");
    progress->complete = true;
}
