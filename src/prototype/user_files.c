#include "prototype/user_files.h"

#include "desc/lookup.h"

static const char blanks[] = " \t\n\f\v";

static const char *skip_comments(const char *text)
{
    for (text += strspn(text, blanks); *text == '#'; text += strspn(text, blanks))
        text += strcspn(text, "\n");
    return text;
}

/* Decided by the first line that is not a # comment. The symbols count as well as the keywords, so
 * that a mistyped keyword is reported in the terms of the right language. */
static bool is_description(const char *text)
{
    static const char *const keywords[] = {"const",   "enum", "flags",  "func",
                                           "library", "on",   "struct", "type"};
    const char *line = skip_comments(text);
    size_t word = strcspn(line, blanks);
    const char *next = line + word + strspn(line + word, blanks);
    char symbol = line[strcspn(line, ":{>;#\"\n")];

    for (size_t i = 0; i < COUNT_OF(keywords); i++)
        if (word == strlen(keywords[i]) && strncmp(line, keywords[i], word) == 0)
            return *next != '(' && *next != '[';
    return symbol == ':' || symbol == '{' || symbol == '>';
}

static struct schema *add_schema(struct user_files *files, size_t abi)
{
    vector_push(&files->schemas[abi], NEW(struct schema));
    return *vector_last(&files->schemas[abi]);
}

/* A description may use what earlier ones declared. */
static struct error *add_for_abi(struct user_files *files, size_t abi, struct source_file file,
                                 bool described)
{
    if (files->schemas[abi].count == 0)
        schema_init_public(add_schema(files, abi), &abis[abi], abi_names);

    const struct schema *public = files->schemas[abi].items[0];
    struct schema *schema = add_schema(files, abi);
    schema_init_users(schema, described ? files->last_description[abi] ?: public : public);
    if (described)
        files->last_description[abi] = schema;

    struct error *error =
        described ? schema_parse(schema, file) : ltrace_translate(&files->ltrace, schema);
    schema_finish(schema);
    if (error && abi > 0)
        return error_suggest(error, "this is so only on %s", abis[abi].name);
    return error;
}

struct error *user_files_add(struct user_files *files, struct source_file file)
{
    bool described = is_description(file.text);
    struct error *error = described ? NULL : ltrace_parse(&files->ltrace, file);

    for (size_t abi = 0; abi < abi_count && !error; abi++)
        error = add_for_abi(files, abi, file, described);
    return error;
}

const struct call_desc *user_files_find(const struct user_files *files,
                                        const struct function_identity *function)
{
    const struct call_desc *found = NULL;
    size_t abi = function->abi->index;

    for (size_t i = files->schemas[abi].count; i > 0 && !found; i--) {
        const struct schema *schema = files->schemas[abi].items[i - 1];
        found = abi_function(&schema->abi, function->library, function->name);
        if (!found && function->family)
            found = abi_function(&schema->abi, function->family, function->name);
        if (!found)
            found = dict_get(&schema->functions, function->name);
    }
    return found;
}

void user_files_free(struct user_files *files)
{
    for (size_t abi = 0; abi < abi_count; abi++) {
        vector_each(schema, &files->schemas[abi]) {
            schema_free(*schema);
            free(*schema);
        }
        vector_free(&files->schemas[abi]);
    }
    ltrace_config_free(&files->ltrace);
}
