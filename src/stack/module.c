#include "stack/module.h"

#include "base/map.h"
#include "image/demangle.h"
#include "image/dwarf_file.h"
#include "image/elf_file.h"
#include "image/symbols.h"
#include "image/unwind_index.h"
#include "stack/inference.h"

#include <sys/stat.h>

/* How far the code that starts a process may run before it makes its last call. */
enum { MAX_START_LENGTH = 128 };

struct module {
    int copy; /* stands in for a file that cannot be opened; else -1 */
    struct image *image;
    struct symbols symbols;
    Elf *elf;
    Dwarf_CFI *exception_table; /* .eh_frame */
    struct unwind_index exception_index;
    struct dwarf_file debug;
    struct site_details details;
    bool has_sought_sources, has_sought_debug_frames;

    struct map sites;
    struct map recipes_from_start; /* by offset */
    struct arena arena;
    struct error *damage;
    bool is_damaged;
};

/* The work on one new site. */
struct inquiry {
    struct module *module;
    struct mapped_file file;
    struct code_file code;
    uint64_t offset, address; /* in the file, and as it was linked */
};

static void note_damage(struct module *module, struct error *error)
{
    if (module->is_damaged) {
        error_free(error);
    } else if (error) {
        module->damage = error;
        module->is_damaged = true;
    }
}

struct error *module_take_damage(struct module *module)
{
    struct error *damage = module->damage;

    module->damage = NULL;
    return damage;
}

/* libdw tells its errors apart only by their text. */
static void note_dwarf_error(const struct inquiry *inquiry, const char *part)
{
    const char *cause = dwarf_errmsg(-1);

    if (strcmp(cause, "no matching address range") != 0 &&
        strcmp(cause, "address out of range") != 0)
        note_damage(inquiry->module, error_new("the %s of %s is damaged: %s", part,
                                               inquiry->file.mapping->path, cause));
}

/* libelf passes over section headers that lie beyond the end. */
static struct error *check_sections(Elf *elf, const char *path)
{
    size_t count = 0, names = 0;
    GElf_Ehdr header;

    if (gelf_getehdr(elf, &header) && header.e_shoff != 0 &&
        (elf_getshdrnum(elf, &count) != 0 || count == 0 || elf_getshdrstrndx(elf, &names) != 0 ||
         !elf_strptr(elf, names, 0)))
        return error_new("the section headers of %s are damaged, so names are missing", path);
    return NULL;
}

/* With no section to say where the table ends, libdw reads the whole file. */
static Dwarf_CFI *read_exception_table(Elf *elf, int fd)
{
    struct stat status;
    bool is_bounded = elf_file_next_section(elf, NULL, ".eh_frame") ||
                      (fstat(fd, &status) == 0 && (uint64_t)status.st_size <= MAX_ELF_TABLE_SIZE);

    return is_bounded ? dwarf_getcfi_elf(elf) : NULL;
}

struct module *module_read(struct mapped_file file, struct site_details details)
{
    const char *path = file.mapping->path;
    auto_close int real = mapped_file_open(file);
    struct module *module = NEW(struct module);

    module->details = details;
    module->copy = real < 0 ? mapped_file_copy(file) : -1;

    int fd = MAX(real, module->copy);
    error_free(image_read_outline(fd, &module->image));
    if (!module->image) {
        module_free(module);
        return NULL;
    }
    module->elf = elf_file_begin(fd);
    if (real >= 0)
        note_damage(module, check_sections(module->elf, path));
    note_damage(module, symbols_read(&module->symbols, module->image, fd, file.view->tid, path));
    module->exception_table = read_exception_table(module->elf, fd);
    module->exception_index = unwind_index_locate(module->elf);
    elf_cntl(module->elf, ELF_C_FDDONE);
    return module;
}

void module_free(struct module *module)
{
    cleanup_close(&module->copy);
    dwarf_file_close(&module->debug);
    dwarf_cfi_end(module->exception_table);
    elf_end(module->elf);
    symbols_free(&module->symbols);
    image_release(module->image);
    map_free(&module->sites);
    map_free(&module->recipes_from_start);
    arena_free(&module->arena);
    error_free(module->damage);
    free(module);
}

/* NULL unless the module has DWARF with this section, or had some already. */
static Dwarf *seek_dwarf(const struct inquiry *inquiry, const char *section, bool *has_sought)
{
    struct module *module = inquiry->module;

    if (!module->debug.dwarf && !*has_sought)
        note_damage(module,
                    dwarf_file_open(&module->debug, inquiry->code.fd, inquiry->file.view->tid,
                                    inquiry->file.mapping->path, section));
    *has_sought = true;
    return module->debug.dwarf;
}

static struct recipe *from_table(const struct inquiry *inquiry, Dwarf_CFI *table, uint64_t address)
{
    auto_free Dwarf_Frame *row = NULL;
    struct recipe *recipe = NULL;

    if (!table)
        return NULL;
    if (dwarf_cfi_addrframe(table, address, &row) == 0)
        recipe = recipe_from_row(&inquiry->module->arena, inquiry->code.abi, row);
    if (!recipe)
        note_dwarf_error(inquiry, "unwind table");
    return recipe;
}

static struct recipe *from_tables(const struct inquiry *inquiry, uint64_t address,
                                  struct site *site)
{
    struct module *module = inquiry->module;
    struct recipe *recipe = from_table(inquiry, module->exception_table, address);

    if (!recipe) {
        Dwarf *dwarf = seek_dwarf(inquiry, "frame", &module->has_sought_debug_frames);
        return from_table(inquiry, dwarf_getcfi(dwarf), address);
    }
    if (module->exception_index.address != 0)
        site->to_index = (int64_t)(module->exception_index.address - inquiry->address);

    uint64_t start =
        site->function ? 0 : unwind_index_find(module->exception_index, inquiry->code.fd, address);
    if (start != 0)
        site->function_start = inquiry->offset - (inquiry->address - start);
    return recipe;
}

/* The tables of signal trampolines are often missing or partial, and the kernel's layout is not. */
static const struct recipe *from_trampoline(const struct inquiry *inquiry)
{
    struct frame_layout layout;

    if (!infer_signal_layout(inquiry->code, inquiry->offset, &layout))
        return NULL;

    struct recipe *recipe = recipe_from_layout(&inquiry->module->arena, inquiry->code.abi, &layout);
    recipe->is_signal_frame = true;
    return recipe;
}

static const struct recipe *from_code(const struct inquiry *inquiry, enum arrival arrival,
                                      const struct site *site)
{
    static const struct recipe root = {.is_root = true};
    struct frame_layout layout = arch_entry_layout(inquiry->code.abi);
    uint64_t start = inquiry->module->image->entry, pc = inquiry->offset;
    bool found = arrival == ARRIVED_AT_ENTRY ||
                 infer_from_return(inquiry->code, pc, site->follows_call, &layout);

    if (!found && start != 0 && inquiry->address - start <= MAX_START_LENGTH)
        return &root;
    if (!found && site->function)
        found = infer_from_start(inquiry->code, pc - site->function_offset, pc,
                                 ANCHOR_FRAME_POINTER, &layout);
    return found ? recipe_from_layout(&inquiry->module->arena, inquiry->code.abi, &layout) : NULL;
}

static const char *readable_name(struct module *module, const char *name)
{
    auto_free char *demangled = demangle(name, !module->details.bare_names);

    return demangled ? arena_copy(&module->arena, demangled, strlen(demangled)) : name;
}

static void find_function(const struct inquiry *inquiry, uint64_t address, struct site *site)
{
    const struct symbol *symbol = symbols_find(&inquiry->module->symbols, address);

    if (!symbol)
        return;
    site->function = readable_name(inquiry->module, symbol->name);
    site->function_offset = inquiry->address - symbol->address;
}

static void find_source(const struct inquiry *inquiry, uint64_t address, struct site *site)
{
    struct module *module = inquiry->module;
    Dwarf_Die unit;
    int number;

    if (!seek_dwarf(inquiry, "line", &module->has_sought_sources) ||
        !dwarf_file_find_unit(&module->debug, address, &unit))
        return;

    Dwarf_Line *line = dwarf_getsrc_die(&unit, address);
    const char *source = dwarf_linesrc(line, NULL, NULL);
    if (!source || dwarf_lineno(line, &number) != 0) {
        note_dwarf_error(inquiry, "line table");
    } else if (number > 0) {
        site->source = source;
        site->line = (unsigned)number;
    }
}

static void find_inlined(const struct inquiry *inquiry, uint64_t address, struct site *site)
{
    struct module *module = inquiry->module;

    if (!seek_dwarf(inquiry, "line", &module->has_sought_sources))
        return;

    inlined_calls calls = dwarf_file_inlined_calls(&module->debug, address);
    vector_each(call, &calls)
        call->function = readable_name(module, call->function);
    if (calls.count > 0)
        site->inlined = arena_copy(&module->arena, calls.items, calls.count * sizeof *calls.items);
    site->inlined_count = calls.count;
    vector_free(&calls);
}

static struct code code_before(const struct inquiry *inquiry, size_t length)
{
    return code_file_read(inquiry->code, inquiry->offset - length, length);
}

static bool follows_syscall(const struct inquiry *inquiry)
{
    struct code syscall = arch_syscall_instruction(inquiry->code.abi);

    return memcmp(code_before(inquiry, syscall.length).bytes, syscall.bytes, syscall.length) == 0;
}

/* A call may be the last thing in its function, so it is the call that is looked up. But signal
 * handlers and coroutines return to the first instruction of a function that never called them. */
static void describe(const struct inquiry *inquiry, enum arrival arrival, struct site *site)
{
    const struct recipe *trampoline = from_trampoline(inquiry);
    bool returns = arrival == ARRIVED_BY_RETURN;

    site->follows_call =
        returns &&
        arch_ends_with_call(inquiry->code.abi, code_before(inquiry, MAX_INSTRUCTION_LENGTH));

    bool is_past = (site->follows_call && !trampoline) || (returns && follows_syscall(inquiry));
    uint64_t address = inquiry->address - is_past;
    find_function(inquiry, address, site);
    site->recipe = trampoline ?: from_tables(inquiry, address, site) ?: from_code(inquiry, arrival, site);
    if (inquiry->module->details.sources)
        find_source(inquiry, address, site);
    if (inquiry->module->details.inlines)
        find_inlined(inquiry, address, site);
}

/* A return address may be the end of its segment. */
static bool find_address(const struct image *image, uint64_t offset, uint64_t *address)
{
    vector_each(segment, &image->segments)
        if (segment->executable && offset - segment->offset <= segment->file_size) {
            *address = segment->address + (offset - segment->offset);
            return true;
        }
    return false;
}

static int open_through(struct module_handle *handle, const struct module *module,
                        struct mapped_file file)
{
    if (module->copy >= 0)
        return module->copy;
    if (handle->module != module || handle->fd < 0) {
        cleanup_close(&handle->fd);
        *handle = (struct module_handle){module, mapped_file_open(file)};
    }
    return handle->fd;
}

const struct site *module_site(struct module *module, struct mapped_file file, uint64_t offset,
                               enum arrival arrival, struct module_handle *handle)
{
    uint64_t key = offset * ARRIVAL_COUNT + arrival;
    struct site *site = map_get(&module->sites, key);

    if (site)
        return site;

    /* Another thread may yet be able to open the file, so a failure is not remembered. */
    static const struct site unknown;
    struct inquiry inquiry = {
        module, file, {module->image->abi, open_through(handle, module, file)}, offset, 0};
    if (inquiry.code.fd < 0)
        return &unknown;
    site = ARENA_NEW(&module->arena, struct site);
    if (find_address(module->image, offset, &inquiry.address))
        describe(&inquiry, arrival, site);
    map_put(&module->sites, key, site);
    return site;
}

const struct recipe *module_recipe_from_start(struct module *module, struct mapped_file file,
                                              uint64_t offset)
{
    static struct recipe none;
    struct recipe *recipe = map_get(&module->recipes_from_start, offset);

    if (!recipe) {
        auto_close int real = module->copy < 0 ? mapped_file_open(file) : -1;
        struct code_file code = {module->image->abi, MAX(real, module->copy)};
        struct frame_layout layout;
        uint64_t address;

        recipe =
            find_address(module->image, offset, &address) &&
                    infer_from_table_start(code, module->exception_table, offset, address, &layout)
                ? recipe_from_layout(&module->arena, code.abi, &layout)
                : &none;
        map_put(&module->recipes_from_start, offset, recipe);
    }
    return recipe == &none ? NULL : recipe;
}
