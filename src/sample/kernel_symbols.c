#include "sample/kernel_symbols.h"

#include "proc/files.h"

/* The list has no sizes, and generated code, such as a seccomp filter's, may be missing from it. */
enum { LARGEST_FUNCTION = 128 << 10 };

struct kernel_symbol {
    remote_addr address;
    const char *name;
};

struct kernel_symbols {
    VECTOR(struct kernel_symbol) functions;
    struct buffer text;
};

static int compare_symbols(const void *left, const void *right)
{
    const struct kernel_symbol *a = left, *b = right;

    return COMPARE(a->address, b->address) ?: COMPARE(a->name, b->name);
}

/* ADDRESS TYPE NAME, and perhaps a tab and a module. */
struct kernel_symbols *kernel_symbols_read(void)
{
    struct kernel_symbols *symbols = NEW(struct kernel_symbols);

    file_read("/proc/kallsyms", &symbols->text);
    for (char *rest = buffer_text(&symbols->text), *line; (line = strsep(&rest, "\n"));) {
        remote_addr address = strtoull(line, &line, 16);

        if (address == 0 || strnlen(line, 4) < 4 || !strchr("tTwW", line[1]))
            continue;
        *strchrnul(line, '\t') = '\0';
        vector_push(&symbols->functions, (struct kernel_symbol){address, line + 3});
    }
    vector_sort(&symbols->functions, compare_symbols);
    return symbols;
}

void kernel_symbols_free(struct kernel_symbols *symbols)
{
    if (!symbols)
        return;
    vector_free(&symbols->functions);
    buffer_free(&symbols->text);
    free(symbols);
}

const char *kernel_symbols_find(const struct kernel_symbols *symbols, remote_addr address)
{
    size_t count = vector_partition(function, &symbols->functions, function->address <= address);
    const struct kernel_symbol *found = count > 0 ? &symbols->functions.items[count - 1] : NULL;

    return found && address - found->address < LARGEST_FUNCTION ? found->name : NULL;
}
