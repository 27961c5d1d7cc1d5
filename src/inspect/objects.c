#include "inspect/objects.h"

#include "base/dict.h"
#include "base/spelling.h"
#include "image/demangle.h"
#include "image/elf_file.h"
#include "image/symbols.h"
#include "inspect/loaded.h"

struct section {
    const char *name;
    uint64_t address, size;
};

struct loaded_object {
    const struct mapping *mapping; /* its first */
    struct loaded_file file;
    bool is_executable, is_read;
    struct image *image; /* NULL if its file cannot be read */
    struct symbols symbols;
    VECTOR(struct section) sections;
};

struct objects {
    struct snapshot *snapshot;
    VECTOR(struct loaded_object) list; /* by address */
    struct dict names;
};

/* A file may be mapped just to be read. */
static bool has_code(const struct maps *maps, const struct mapping *first, remote_addr end)
{
    const struct mapping *after = maps->mappings.items + maps->mappings.count;

    for (const struct mapping *mapping = first; mapping < after && mapping->start < end; mapping++)
        if (mapping->executable && mapping->inode == first->inode)
            return true;
    return false;
}

/* Its headers do not tell: a position-independent executable has a library's type, and the C
 * library has an interpreter. */
static bool is_named_as_library(const struct mapping *mapping)
{
    return strstr(basename(mapping->path), ".so");
}

struct objects *objects_new(struct snapshot *snapshot)
{
    struct objects *objects = NEW(struct objects);
    remote_addr covered = 0;

    objects->snapshot = snapshot;
    vector_each(mapping, &snapshot->maps.mappings) {
        struct loaded_object object = {mapping, .symbols.wants_variables = true};
        if (mapping->inode == 0 || mapping->shared || mapping->start < covered ||
            !loaded_file_read(snapshot, mapping, &object.file))
            continue;
        if (!has_code(&snapshot->maps, mapping, object.file.end)) {
            vector_free(&object.file.segments);
            continue;
        }
        object.is_executable = !is_named_as_library(mapping);
        covered = object.file.end;
        vector_push(&objects->list, object);
    }
    return objects;
}

void objects_free(struct objects *objects)
{
    if (!objects)
        return;
    vector_each(object, &objects->list) {
        symbols_free(&object->symbols);
        image_release(object->image);
        vector_free(&object->sections);
        vector_free(&object->file.segments);
    }
    vector_free(&objects->list);
    dict_free(&objects->names);
    free(objects);
}

static void read_sections(struct objects *objects, struct loaded_object *object, int fd)
{
    auto_elf Elf *elf = elf_file_begin(fd);
    size_t names = 0;
    GElf_Shdr header;

    elf_getshdrstrndx(elf, &names);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        const char *name =
            gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : NULL;
        if (name && (header.sh_flags & (SHF_ALLOC | SHF_TLS)) == SHF_ALLOC)
            vector_push(&object->sections, (struct section){dict_intern(&objects->names, name),
                                                            header.sh_addr, header.sh_size});
    }
}

/* A file that is missing or damaged gives fewer names, or none. */
static void read_names(struct objects *objects, struct loaded_object *object)
{
    struct snapshot *snapshot = objects->snapshot;

    if (object->is_read)
        return;
    object->is_read = true;

    auto_close int fd = snapshot->open_file(snapshot, object->mapping);
    if (fd >= 0)
        error_free(image_read_outline(fd, &object->image));
    if (!object->image)
        return;
    error_free(symbols_read(&object->symbols, object->image, fd, snapshot->live_tid ?: getpid(),
                            object->mapping->path));
    read_sections(objects, object, fd);
}

static int compare_to_object(const void *key, const void *item)
{
    const struct loaded_file *file = &((const struct loaded_object *)item)->file;

    return extent_compare(*(const remote_addr *)key, (struct extent){file->start, file->end});
}

/* 0 if the address is in no page of a segment. Other memory may be mapped between them. */
static remote_addr segment_end(const struct loaded_object *object, remote_addr address)
{
    uint64_t linked = address - object->file.bias;

    vector_each(segment, &object->file.segments) {
        uint64_t end = align_up(segment->p_vaddr + segment->p_memsz, MIN_PAGE_SIZE);
        if (linked >= segment->p_vaddr / MIN_PAGE_SIZE * MIN_PAGE_SIZE && linked < end)
            return object->file.bias + end;
    }
    return 0;
}

bool objects_find(struct objects *objects, remote_addr address, struct object_place *place)
{
    struct loaded_object *object = vector_search(&objects->list, &address, compare_to_object);

    if (!object || segment_end(object, address) == 0)
        return false;
    read_names(objects, object);

    uint64_t linked = address - object->file.bias;
    const struct symbol *symbol =
        symbols_find_variable(&object->symbols, linked) ?: symbols_find(&object->symbols, linked);
    *place = (struct object_place){object->mapping->path, object->is_executable, .offset = linked};
    vector_each(section, &object->sections)
        if (linked - section->address < section->size)
            place->section = section->name;
    if (symbol) {
        auto_free char *demangled = demangle(symbol->name, true);
        place->symbol = demangled ? dict_intern(&objects->names, demangled) : symbol->name;
        place->linkage_name = symbol->name;
        place->offset = linked - symbol->address;
        place->size = symbol->size;
    }
    return true;
}

/* A compiler tells static variables of functions apart by a suffix, as in "count.0". */
static bool is_named(const struct symbol *symbol, const char *name)
{
    size_t length = strlen(name);

    if (strncmp(symbol->name, name, length) == 0 &&
        (symbol->name[length] == '\0' || (symbol->name[length] == '.' && symbol->is_variable)))
        return true;

    auto_free char *demangled = demangle(symbol->name, false);
    return demangled && strcmp(demangled, name) == 0;
}

static const struct symbol *find_named(const symbol_list *list, const char *name)
{
    const struct symbol *found = NULL;

    vector_each(symbol, list) {
        if (strcmp(symbol->name, name) == 0 && !symbol->is_local)
            return symbol;
        if (!found && is_named(symbol, name))
            found = symbol;
    }
    return found;
}

remote_addr objects_end(const struct objects *objects, remote_addr address)
{
    const struct loaded_object *object = vector_search(&objects->list, &address, compare_to_object);

    return object ? segment_end(object, address) : 0;
}

uint64_t objects_thread_local_size(const struct objects *objects)
{
    uint64_t size = 0;

    vector_each(object, &objects->list)
        size += object->file.thread_local_size;
    return size;
}

struct error *objects_lookup(struct objects *objects, const char *name, remote_addr *address)
{
    struct spelling spelling = {.typed = name};

    for (int executable = 1; executable >= 0; executable--)
        vector_each(object, &objects->list) {
            if (object->is_executable != executable)
                continue;
            read_names(objects, object);

            const struct symbol *symbol = find_named(&object->symbols.variables, name)
                                              ?: find_named(&object->symbols.functions, name);
            if (symbol) {
                *address = object->file.bias + symbol->address;
                return NULL;
            }
            vector_each(variable, &object->symbols.variables)
                spelling_consider(&spelling, variable->name);
        }
    return spelling_suggest(&spelling, error_new("there is no symbol '%s'", name), "");
}
