/* compile-descriptions ARCH_DIR... -- FILE...
 *
 * For each ABI, parses ARCH_DIR/abi.def, the files, and ARCH_DIR/syscalls.def. Writes the result
 * as C to standard output. */
#include "desc/compiler/emit.h"

static struct error *parse_path(struct schema *schema, const char *directory, const char *name)
{
    auto_free char *path = directory ? xasprintf("%s/%s", directory, name) : xstrdup(name);
    auto_fclose FILE *file = fopen(path, "re");
    auto_free char *text = NULL;
    size_t capacity = 0;

    if (!file || getdelim(&text, &capacity, '\0', file) < 0)
        return error_from_errno("cannot read %s", path);
    return schema_parse(schema, (struct source_file){.name = path, .text = text});
}

static struct error *load(struct schema *schema, const char *directory, char **files)
{
    struct error *error = parse_path(schema, directory, "abi.def");

    for (; *files && !error; files++)
        error = parse_path(schema, NULL, *files);
    if (!error)
        error = parse_path(schema, directory, "syscalls.def");
    schema_finish(schema);
    return error;
}

int main(int argc, char **argv)
{
    struct schema schemas[MAX_ABIS] = {0};
    struct error *error = NULL;
    int count = 0;

    while (count + 1 < argc && strcmp(argv[count + 1], "--") != 0)
        count++;
    if (count == 0 || count > MAX_ABIS || count + 1 == argc) {
        fputs("usage: compile-descriptions ARCH_DIR... -- FILE...\n", stderr);
        return EXIT_FAILURE;
    }
    for (int i = 0; i < count && !error; i++)
        error = load(&schemas[i], argv[1 + i], argv + count + 2);
    if (error)
        fprintf(stderr, "%s\n", error->message);
    else
        emit_schemas(stdout, schemas, (size_t)count);

    bool failed = error || fflush(stdout) != 0;
    error_free(error);
    for (int i = 0; i < count; i++)
        schema_free(&schemas[i]);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
