#include "image/symbols.h"

#include "base/exhaustion.h"
#include "image/debug_file.h"
#include "image/elf_file.h"

#include <limits.h>

/* How far back to look for a function that has others inside it. */
enum { MAX_NESTING = 16 };

static void keep(struct symbols *symbols, const struct symbol *symbol)
{
    if (symbol->is_function)
        vector_push(&symbols->functions, *symbol);
    else if (symbol->is_variable && symbols->wants_variables)
        vector_push(&symbols->variables, *symbol);
}

static void add_symbol(struct symbols *symbols, const GElf_Sym *entry, char *name)
{
    unsigned type = GELF_ST_TYPE(entry->st_info);
    struct symbol symbol = {name,
                            entry->st_value,
                            entry->st_size,
                            .is_function = type == STT_FUNC || type == STT_GNU_IFUNC,
                            .is_ifunc = type == STT_GNU_IFUNC,
                            .is_local = GELF_ST_BIND(entry->st_info) == STB_LOCAL,
                            .is_weak = GELF_ST_BIND(entry->st_info) == STB_WEAK,
                            .is_variable = type == STT_OBJECT};

    if (entry->st_shndx == SHN_UNDEF || entry->st_shndx == SHN_ABS || *name == '\0')
        return;
    if (type == STT_TLS && strcmp(name, "errno") == 0)
        symbols->errno_variable = symbol;

    /* Only the dynamic table keeps a version apart from the name. Go's names can have an @. */
    char *version = strchr(name, '@');
    if (version && version > name && !memchr(name, '/', (size_t)(version - name)))
        *version = '\0';
    keep(symbols, &symbol);
}

static bool read_table(struct symbols *symbols, Elf *elf, Elf_Scn *section, size_t strings_index)
{
    Elf_Data *entries = elf_file_data(section);
    const Elf_Data *strings = elf_file_data(elf_getscn(elf, strings_index));
    bool whole = true;
    GElf_Sym entry;

    if (!entries || !entries->d_buf || !strings || !strings->d_buf)
        return false;

    char *names = arena_copy(&symbols->arena, strings->d_buf, strings->d_size);
    for (int i = 1; gelf_getsym(entries, i, &entry); i++) {
        if (entry.st_name < strings->d_size)
            add_symbol(symbols, &entry, names + entry.st_name);
        else
            whole = false;
    }
    return whole;
}

static Elf_Scn *find_full_table(Elf *elf, GElf_Shdr *header)
{
    Elf_Scn *section = NULL;

    while ((section = elf_nextscn(elf, section)))
        if (!gelf_getshdr(section, header) || header->sh_type == SHT_SYMTAB)
            break;
    return section;
}

/* Returns whether the file has one. */
static bool read_full_table(struct symbols *symbols, int fd, const char *path, struct error **error)
{
    auto_elf Elf *elf = elf_file_begin(fd);
    GElf_Shdr header = {0}, strings = {0};
    Elf_Scn *table = find_full_table(elf, &header);

    if (table && !read_table(symbols, elf, table, header.sh_link)) {
        gelf_getshdr(elf_getscn(elf, header.sh_link), &strings);
        *error = error_new("the symbol table of %s is damaged%s, so names are missing", path,
                           MAX(header.sh_size, strings.sh_size) > MAX_ELF_TABLE_SIZE
                               ? " or larger than 2 GiB"
                               : "");
    }
    return table;
}

static int compare_symbols(const void *left, const void *right)
{
    const struct symbol *a = left, *b = right;

    return COMPARE(a->address, b->address)
               ?: COMPARE(a->is_local, b->is_local)
                  ?: COMPARE(strspn(a->name, "_"), strspn(b->name, "_"))
                     ?: COMPARE(strlen(a->name), strlen(b->name)) ?: strcmp(a->name, b->name);
}

/* A radix sort, since the program waits for it. */
static void sort_by_address(symbol_list *list)
{
    auto_free struct symbol *other = xreallocarray(NULL, list->capacity, sizeof *other);
    uint64_t differing = 0;

    vector_each(symbol, list)
        differing |= symbol->address ^ list->items[0].address;
    for (unsigned shift = 0; shift < 64 && differing >> shift != 0; shift += CHAR_BIT) {
        size_t starts[UINT8_MAX + 2] = {0};
        struct symbol *sorted = other;

        vector_each(symbol, list)
            starts[(uint8_t)(symbol->address >> shift) + 1]++;
        for (size_t digit = 1; digit <= UINT8_MAX; digit++)
            starts[digit] += starts[digit - 1];
        vector_each(symbol, list)
            sorted[starts[(uint8_t)(symbol->address >> shift)]++] = *symbol;
        other = list->items;
        list->items = sorted;
    }
}

/* An export is in both tables. */
static void sort_and_merge(symbol_list *list)
{
    size_t kept = 0;

    if (list->count == 0)
        return;
    sort_by_address(list);

    struct symbol *items = list->items;
    for (size_t first = 0, end = 1; first < list->count; first = end++) {
        while (end < list->count && items[end].address == items[first].address)
            end++;
        if (end - first > 1)
            qsort(items + first, end - first, sizeof *items, compare_symbols);
    }
    for (size_t i = 0; i < list->count; i++)
        if (kept == 0 || compare_symbols(&items[kept - 1], &items[i]) != 0)
            items[kept++] = items[i];
    list->count = kept;
}

static void read_all(struct symbols *symbols, const struct image *image, int fd, pid_t tid,
                     const char *path, struct error **error)
{
    if (!read_full_table(symbols, fd, path, error)) {
        auto_close int debug = debug_file_open(tid, fd, path);
        read_full_table(symbols, debug, path, error);
    }
    vector_each(symbol, &image->exports)
        keep(symbols, symbol);
    sort_and_merge(&symbols->functions);
    sort_and_merge(&symbols->variables);
}

struct error *symbols_read(struct symbols *symbols, const struct image *image, int fd, pid_t tid,
                           const char *path)
{
    struct error *error = NULL;

    UNLESS_EXHAUSTED(read_all(symbols, image, fd, tid, path, &error));
    if (is_exhausted)
        symbols->functions.count = symbols->variables.count = 0;
    return error;
}

void symbols_free(struct symbols *symbols)
{
    vector_free(&symbols->functions);
    vector_free(&symbols->variables);
    arena_free(&symbols->arena);
}

static const struct symbol *find(const symbol_list *list, uint64_t address)
{
    const struct symbol *items = list->items, *found = NULL;
    size_t low = 0, high = list->count;

    while (low < high) {
        size_t middle = (low + high) / 2;
        if (items[middle].address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    for (size_t i = low;
         i-- > 0 && (found ? items[i].address == found->address : low - i <= MAX_NESTING);)
        if (address - items[i].address < MAX(items[i].size, 1))
            found = &items[i];
    return found;
}

const struct symbol *symbols_find(const struct symbols *symbols, uint64_t address)
{
    return find(&symbols->functions, address);
}

const struct symbol *symbols_find_variable(const struct symbols *symbols, uint64_t address)
{
    return find(&symbols->variables, address);
}
