/* Finds the DIE of the function at an address. A file is read, and a unit of it is walked, only
 * when one of its functions is asked for. */
#include "prototype/dwarf/objects.h"

#include "base/dict.h"
#include "image/dwarf_file.h"
#include "proc/maps.h"
#include "prototype/dwarf/reading.h"

#include <sys/stat.h>

/* Newer than some dwarf.h. */
enum { LANGUAGE_CXX17 = 0x2a, LANGUAGE_CXX20 = 0x2b, LANGUAGE_C17 = 0x2c };

struct unit {
    const char *producer;
    bool is_cxx, has_types;
};

/* A linker that folds equal functions leaves several at one address. */
struct definition {
    Dwarf_Die die;
    const struct unit *unit;
    struct definition *next;
};

struct dwarf_object {
    struct stat identity;
    struct dwarf_file file;
    struct reading reading;
    struct map units;       /* by offset */
    struct map definitions; /* by entry */
    struct dict calls;      /* by entry and name */
};

/* Of a function in several pieces, the entry is in the first. */
static void add_definition(struct dwarf_object *object, const struct unit *unit, Dwarf_Die *die)
{
    Dwarf_Addr entry, base, end;

    if (dwarf_entrypc(die, &entry) != 0 && dwarf_ranges(die, 0, &base, &entry, &end) <= 0)
        return;

    struct definition *definition = ARENA_NEW(&object->reading.arena, struct definition);
    *definition = (struct definition){*die, unit, map_get(&object->definitions, entry)};
    map_put(&object->definitions, entry, definition);
}

static void walk(struct dwarf_object *object, struct unit *unit, Dwarf_Die *parent, int depth)
{
    die_each_child(&object->reading, child, parent)
    {
        int tag = dwarf_tag(child);

        unit->has_types |= tag == DW_TAG_base_type || tag == DW_TAG_formal_parameter;
        if (tag == DW_TAG_subprogram)
            add_definition(object, unit, child);
        if (depth < MAX_DWARF_DEPTH && tag != DW_TAG_inlined_subroutine)
            walk(object, unit, child, depth + 1);
    }
}

/* Other languages have conventions of their own, and an assembler knows of no parameters. */
static void index_unit(struct dwarf_object *object, Dwarf_Die *die)
{
    struct unit *unit = ARENA_NEW(&object->reading.arena, struct unit);
    Dwarf_Attribute attribute;

    map_put(&object->units, dwarf_dieoffset(die), unit);
    unit->producer = dwarf_formstring(dwarf_attr(die, DW_AT_producer, &attribute)) ?: "";
    switch (dwarf_srclang(die)) {
    case DW_LANG_C_plus_plus:
    case DW_LANG_C_plus_plus_03:
    case DW_LANG_C_plus_plus_11:
    case DW_LANG_C_plus_plus_14:
    case LANGUAGE_CXX17:
    case LANGUAGE_CXX20:
        unit->is_cxx = true;
        /* fall through */
    case DW_LANG_C:
    case DW_LANG_C89:
    case DW_LANG_C99:
    case DW_LANG_C11:
    case LANGUAGE_C17:
        walk(object, unit, die, 0);
        break;
    default:
        break;
    }
}

static bool is_named(Dwarf_Die die, const char *symbol)
{
    Dwarf_Attribute attribute;
    const char *name = dwarf_formstring(dwarf_attr_integrate(&die, DW_AT_linkage_name, &attribute));

    return strcmp(name ?: dwarf_diename(&die) ?: "", symbol) == 0;
}

static const struct definition *find_definition(struct dwarf_object *object, uint64_t entry,
                                                const char *symbol)
{
    Dwarf_Die unit;

    if (!dwarf_file_find_unit(&object->file, entry, &unit))
        return NULL;
    if (!map_get(&object->units, dwarf_dieoffset(&unit)))
        index_unit(object, &unit);

    const struct definition *definition = map_get(&object->definitions, entry);
    if (definition && definition->next)
        while (definition && !is_named(definition->die, symbol))
            definition = definition->next;
    return definition;
}

static const struct call_desc *describe(struct dwarf_object *object, uint64_t entry,
                                        const struct function_identity *identity)
{
    struct reading *reading = &object->reading;
    const char *symbol = identity->name;
    const struct definition *definition = find_definition(object, entry, symbol);

    if (!definition)
        return NULL;

    struct dwarf_function function = {.die = definition->die,
                                      .entry = entry,
                                      .symbol = symbol,
                                      .producer = definition->unit->producer,
                                      .is_local = identity->is_local,
                                      .is_cxx = definition->unit->is_cxx,
                                      .unit_has_types = definition->unit->has_types};
    struct call_desc call = {.name = arena_copy(&reading->arena, symbol, strlen(symbol)),
                             .signature = signature_from_dwarf(reading, &function)};
    if (!call.signature || reading->is_damaged)
        return NULL;
    return arena_copy(&reading->arena, &call, sizeof call);
}

static bool is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino && a->st_size == b->st_size &&
           a->st_mtim.tv_sec == b->st_mtim.tv_sec && a->st_mtim.tv_nsec == b->st_mtim.tv_nsec;
}

static struct error *find_object(struct dwarf_objects *objects,
                                 const struct function_identity *function,
                                 struct dwarf_object **found)
{
    auto_maps struct maps maps = maps_read(function->tid);
    const struct mapping *mapping = maps_find(&maps, function->address);
    auto_close int fd = mapping ? mapping_open(function->tid, mapping) : -1;
    struct stat identity;

    if (fd < 0 || fstat(fd, &identity) != 0)
        return NULL;
    vector_each(object, &objects->objects) {
        if (is_same_file(&(*object)->identity, &identity)) {
            *found = *object;
            return NULL;
        }
    }
    *found = NEW(struct dwarf_object);
    **found = (struct dwarf_object){.identity = identity, .reading.abi = function->abi};
    vector_push(&objects->objects, *found);
    return dwarf_file_open(&(*found)->file, fd, function->tid, mapping->path, "info");
}

struct error *dwarf_objects_find(struct dwarf_objects *objects,
                                 const struct function_identity *function,
                                 const struct call_desc **found)
{
    struct dwarf_object *object = NULL;
    struct error *error = find_object(objects, function, &object);

    if (!object || !object->file.dwarf || object->reading.is_damaged)
        return error;

    uint64_t entry = function->address - function->bias;
    auto_free char *key = xasprintf("%llx %s", (unsigned long long)entry, function->name);
    *found = dict_get(&object->calls, key);
    if (!*found && (*found = describe(object, entry, function)))
        dict_put(&object->calls, key, (void *)*found);
    if (object->reading.is_damaged)
        return error_new("the debug information of %s is damaged or incomplete", function->library);
    return NULL;
}

void dwarf_objects_free(struct dwarf_objects *objects)
{
    vector_each(each, &objects->objects) {
        struct dwarf_object *object = *each;
        dwarf_file_close(&object->file);
        arena_free(&object->reading.arena);
        map_free(&object->reading.types);
        map_free(&object->units);
        map_free(&object->definitions);
        dict_free(&object->calls);
        free(object);
    }
    vector_free(&objects->objects);
}
