/* Decides where breakpoints go. */
#include "probe/state.h"

#include "image/symbols.h"
#include "proc/memory.h"

#include <fnmatch.h>

void targets_add(struct probed *probed, remote_addr address, struct target target)
{
    struct breakpoint *breakpoint = breakpoint_plant(probed->space, address);

    if (!breakpoint) {
        if (!task_was_killed(probed->task))
            engine_notice(probed->task->engine, "cannot put a breakpoint in %s@%s", target.symbol,
                          target.library);
        return;
    }
    target.symbol = dict_intern(&probed->probes->strings, target.symbol);
    vector_each(other, &breakpoint->targets)
        if (other->kind == target.kind && other->symbol == target.symbol &&
            other->importer == target.importer && other->is_resolver == target.is_resolver)
            return;
    vector_push(&breakpoint->targets, target);
    breakpoint_forget_sites(breakpoint);
}

static struct target target_for(enum target_kind kind, const struct object *owner,
                                const struct symbol *symbol)
{
    return (struct target){.kind = kind,
                           .symbol = symbol->name,
                           .library = owner->name,
                           .owner = owner->dynamic,
                           .size = symbol->is_ifunc ? 0 : symbol->size,
                           .is_local = symbol->is_local,
                           .is_weak = symbol->is_weak};
}

static remote_addr read_got(const struct space *space, const struct object *object,
                            const struct got_entry *entry)
{
    return space_read_word(space, object->bias + entry->address);
}

/* An ifunc picks code of its own library, or of the vDSO. An entry that points anywhere else is
 * not bound yet, or is bound to another library's function of that name. */
static void add_resolved(struct probed *probed, const struct object *library, struct target target,
                         remote_addr address)
{
    const struct object *holder = space_object_at(probed->space, address);

    if (holder && (holder == library || holder->end))
        targets_add(probed, address, target);
}

/* Resolvers that ran before we could see them have left their answers in GOTs. */
static void plant_resolved_ifuncs(struct probed *probed, const struct object *library,
                                  const struct symbol *ifunc, struct target target)
{
    const struct space *space = probed->space;

    target.resolver = library->bias + ifunc->address;
    vector_each(entry, &library->image->got) {
        if (entry->name[0] != '\0')
            break;
        if (entry->use == GOT_IFUNC && entry->addend == ifunc->address)
            add_resolved(probed, library, target, read_got(space, library, entry));
    }
    vector_each(user, &space->objects) {
        const struct got_entry *entry =
            user->image ? image_got_entry(user->image, ifunc->name) : NULL;
        if (entry && (user != library || entry->use == GOT_ADDRESS))
            add_resolved(probed, library, target, read_got(space, user, entry));
    }
}

static void plant_function(struct probed *probed, const struct object *owner,
                           const struct symbol *symbol, struct target target)
{
    enum { LONGEST_STACK_CHECK = 32 };
    const struct space *space = probed->space;
    remote_addr address = owner->bias + symbol->address;

    /* Go starts a function again when it has grown the stack, but goes past the check only once. */
    size_t check = owner->is_go
                       ? arch_go_stack_check_length(
                             space->abi, space_read_code(space, address, LONGEST_STACK_CHECK))
                       : 0;
    if (check > 0)
        target.size = 0;

    /* The GOT of a program that has not begun holds only what its file does. */
    if (symbol->is_ifunc && !space->is_unrelocated)
        plant_resolved_ifuncs(probed, owner, symbol, target);
    target.is_resolver = symbol->is_ifunc;
    targets_add(probed, address + check, target);
}

static bool is_wanted(const struct probed *probed, const struct object *object, unsigned way,
                      const char *symbol)
{
    return rulebook_wants(&probed->probes->rules, object->selection, way, symbol);
}

static void plant_exports(struct probed *probed, const struct object *library)
{
    vector_each(symbol, &library->image->exports)
        if (symbol->is_function && is_wanted(probed, library, RULE_EXPORTS, symbol->name))
            plant_function(probed, library, symbol, target_for(TARGET_EXPORT, library, symbol));
}

/* The cold part of a function is jumped into, and unwinders know sigreturn by its code. */
static bool is_ever_called(const char *name)
{
    return fnmatch("*.cold?(.*)", name, FNM_EXTMATCH) != 0 && strcmp(name, "__restore_rt") != 0 &&
           strcmp(name, "__restore") != 0;
}

/* What a function's name says about the rest of its object. */
static void note_symbol(struct space *space, struct object *object, const struct symbol *symbol)
{
    object->families |= families_marked_by(symbol->name);
    object->is_go |= strcmp(symbol->name, "runtime.newstack") == 0;
    if (strcmp(symbol->name, "__errno_location") == 0)
        object->errno_function = object->bias + symbol->address;
    landmarks_consider(space, object, symbol);
}

static void note_exports(struct space *space, struct object *object)
{
    const struct symbol *errno_function = image_export(object->image, "__errno_location");

    object->errno_function = errno_function ? object->bias + errno_function->address : 0;
    landmarks_plant_exported(space, object);
}

static void plant_entries(struct probed *probed, struct object *object, const struct maps *maps)
{
    pid_t tid = probed->task->thread.tid;
    const struct mapping *mapping = object_mapping(object, maps);
    auto_close int fd = mapping ? mapping_open(tid, mapping) : -1;
    struct symbols symbols = {0};
    struct error *error =
        symbols_read(&symbols, object->image, fd, tid, mapping ? mapping->path : object->name);

    if (error)
        engine_notice(probed->task->engine, "%s", error->message);
    error_free(error);
    object->has_errno = symbols.errno_variable.name != NULL;
    object->errno_offset = symbols.errno_variable.address;
    vector_each(symbol, &symbols.functions)
        note_symbol(probed->space, object, symbol);
    vector_each(symbol, &symbols.functions) {
        if (is_wanted(probed, object, RULE_ENTRIES, symbol->name) && is_ever_called(symbol->name))
            plant_function(probed, object, symbol, target_for(TARGET_ENTRY, object, symbol));
    }
    symbols_free(&symbols);
}

/* The loader binds a name to the first object that has it. NULL if none does. */
static const struct symbol *find_import(const struct space *space, const struct object *importer,
                                        const struct got_entry *entry, const struct object **owner)
{
    vector_each(object, &space->objects) {
        const struct symbol *symbol =
            object->image ? image_export(object->image, entry->name) : NULL;
        if (symbol && !(object == importer && entry->is_import)) {
            *owner = object;
            return symbol;
        }
    }
    return NULL;
}

static void plant_stub(struct probed *probed, const struct object *importer,
                       const struct got_entry *entry, remote_addr address)
{
    const struct object *owner;
    const struct symbol *symbol = find_import(probed->space, importer, entry, &owner);
    struct target target = {.kind = TARGET_STUB, .symbol = entry->name, .library = "?"};

    if (symbol)
        target = target_for(TARGET_STUB, owner, symbol);
    target.importer = importer->dynamic;
    targets_add(probed, address, target);
}

static void plant_stubs(struct probed *probed, const struct object *importer,
                        const struct segment *segment, const struct map *entries,
                        const struct maps *maps)
{
    const struct space *space = probed->space;
    remote_addr start = importer->bias + segment->address;
    const struct mapping *mapping = maps_find(maps, start);
    size_t size = mapping ? MIN(segment->file_size, mapping->end - start) : 0;
    auto_free uint8_t *bytes = xcalloc(size, 1);
    struct text text = {space->abi, bytes, memory_peek(space->memory, start, bytes, size),
                        segment->address, importer->image->plt_got};
    struct stub stub;

    for (size_t offset = 0; arch_next_stub(&text, &offset, &stub);) {
        const struct got_entry *entry = map_get(entries, stub.got_entry);
        if (entry)
            plant_stub(probed, importer, entry, importer->bias + stub.jump);
    }
}

/* Code can load a GOT entry into a register and call it anywhere, so the function's own entry is
 * the one place that sees every such call. */
static void plant_direct_import(struct probed *probed, const struct object *importer,
                                const struct got_entry *entry)
{
    const struct space *space = probed->space;
    const struct object *owner;
    const struct symbol *symbol = find_import(space, importer, entry, &owner);

    if (!symbol || !symbol->is_function || !is_wanted(probed, importer, RULE_IMPORTS, entry->name))
        return;

    remote_addr address = read_got(space, importer, entry);
    const struct object *holder = space_object_at(space, address);
    struct target target = target_for(TARGET_IMPORT, owner, symbol);
    target.importer = importer->dynamic;
    if (!holder) /* dlopen tells of an object before it relocates it */
        plant_function(probed, owner, symbol, target);
    else if (holder != importer)
        targets_add(probed, address, target);
}

static void plant_imports(struct probed *probed, const struct object *importer,
                          const struct maps *maps)
{
    struct map stub_entries = {0};

    vector_each(entry, &importer->image->got) {
        if (entry->use == GOT_ADDRESS && entry->is_import)
            plant_direct_import(probed, importer, entry);
        else if (entry->use == GOT_STUB && is_wanted(probed, importer, RULE_IMPORTS, entry->name))
            map_put(&stub_entries, entry->address, entry);
    }
    vector_each(segment, &importer->image->segments)
        if (segment->executable && stub_entries.count > 0)
            plant_stubs(probed, importer, segment, &stub_entries, maps);
    map_free(&stub_entries);
}

void targets_plant(struct probed *probed, size_t first_new, const struct maps *maps)
{
    struct space *space = probed->space;

    for (size_t i = first_new; i < space->objects.count; i++) {
        struct object *object = &space->objects.items[i];
        if (!object->image)
            continue;
        if (probed->probes->heap)
            allocators_plant(probed, object, maps);
        if (probed->probes->rules.rules->count == 0)
            continue;
        note_exports(space, object);
        if (object->selection.ways & RULE_ENTRIES)
            plant_entries(probed, object, maps);
        if (object->selection.ways & RULE_EXPORTS)
            plant_exports(probed, object);
        if (object->selection.ways & RULE_IMPORTS)
            plant_imports(probed, object, maps);
    }
}
