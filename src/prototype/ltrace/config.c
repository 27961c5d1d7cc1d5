/* Parses the lines of ltrace.conf: prototypes, typedefs and imports. */
#include "prototype/ltrace/reader.h"

#include "prototype/text_file.h"

enum { MAX_IMPORT_DEPTH = 16 };

static struct error *parse_file(struct ltrace_config *config, struct source_file file,
                                unsigned import_depth);

static void read_typedef(struct reader *reader)
{
    const char *name = reader_expect_word(reader, "a name");

    reader_expect(reader, '=');
    dict_put(&reader->config->typedefs, name, (void *)read_lens(reader));
}

static void read_function(struct reader *reader)
{
    struct ltrace_function function = {
        .path = reader->path,
        .line = reader->line,
        .column = (unsigned)(reader->cursor - reader->line_start) + 1,
    };

    function.result = read_lens(reader);
    function.name = reader_expect_word(reader, "the function's name");
    function.parameters = read_lens_list(reader, true);
    vector_push(&reader->config->functions, function);
}

/* NAME stands for NAME.conf, beside the file that imports it. A file is imported only once. */
static struct error *import(const struct reader *reader, const char *name, unsigned column)
{
    const char *slash = *name == '/' ? NULL : strrchr(reader->path, '/');
    int directory_length = slash ? (int)(slash + 1 - reader->path) : 0;
    auto_free char *path = xasprintf("%.*s%s.conf", directory_length, reader->path, name);
    auto_free char *real_path = realpath(path, NULL);
    auto_buffer struct buffer text = {0};

    if (!real_path)
        return error_from_errno("%s:%u:%u: cannot import %s", reader->path, reader->line, column,
                                path);
    if (dict_get(&reader->config->imported, real_path))
        return NULL;
    dict_put(&reader->config->imported, real_path, reader->config);

    struct error *error = text_file_read(path, &text);
    if (error)
        return error;
    return parse_file(reader->config,
                      (struct source_file){.name = path, .text = buffer_text(&text)},
                      reader->import_depth + 1);
}

static void read_import(struct reader *reader)
{
    const char *at = reader->cursor;

    if (*at != '"')
        reader_fail_expecting(reader, "a name in quotes");
    size_t length = strcspn(at + 1, "\"\n");
    if (at[1 + length] != '"')
        reader_fail(reader, at, "this string has no closing quote");
    if (reader->import_depth == MAX_IMPORT_DEPTH)
        reader_fail(reader, at, "imports are nested more than %d deep", MAX_IMPORT_DEPTH);
    reader_advance(reader, length + 2);
    reader->error = import(reader, arena_copy(&reader->config->arena, at + 1, length),
                           (unsigned)(at - reader->line_start) + 1);
    if (reader->error)
        longjmp(reader->on_error, 1);
}

/* The semicolon after an item is optional, and begins a comment like any other. */
static bool at_end_of_item(const struct reader *reader)
{
    return strchr(";#\n", *reader->cursor) != NULL;
}

static void read_line(struct reader *reader)
{
    reader->line++;
    reader->line_start = reader->cursor;
    reader_advance(reader, 0);
    if (reader_accept_word(reader, "typedef"))
        read_typedef(reader);
    else if (reader_accept_word(reader, "import"))
        read_import(reader);
    else if (!at_end_of_item(reader))
        read_function(reader);
    if (!at_end_of_item(reader))
        reader_fail_expecting(reader, "';'");
    reader->cursor += strcspn(reader->cursor, "\n");
    reader->cursor += *reader->cursor == '\n';
}

static void read_lines(struct reader *reader)
{
    if (setjmp(reader->on_error) != 0)
        return;
    while (*reader->cursor)
        read_line(reader);
}

static struct error *parse_file(struct ltrace_config *config, struct source_file file,
                                unsigned import_depth)
{
    struct reader reader = {.config = config,
                            .path = arena_copy(&config->arena, file.name, strlen(file.name)),
                            .cursor = file.text,
                            .import_depth = import_depth};

    read_lines(&reader);
    return reader.error;
}

struct error *ltrace_parse(struct ltrace_config *config, struct source_file file)
{
    config->functions.count = 0;
    return parse_file(config, file, 0);
}

void ltrace_config_free(struct ltrace_config *config)
{
    vector_free(&config->functions);
    dict_free(&config->typedefs);
    dict_free(&config->imported);
    arena_free(&config->arena);
}
