/* Decides where breakpoints go. */
#include "probe/state.h"

#include "base/spelling.h"
#include "proc/maps.h"
#include "proc/memory.h"

#include <fnmatch.h>

/* "libc" is libc.so.6 or libc-2.31.so, but not libcrypto.so. */
static bool name_matches(const char *pattern, const char *name)
{
    static const char *const endings[] = {"", ".*", "-[0-9]*.so*"};

    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        auto_free char *glob = xasprintf("%s%s", pattern, endings[i]);
        if (fnmatch(glob, name, 0) == 0)
            return true;
    }
    return false;
}

static bool pattern_matches(const char *pattern, const char *name, const char *path,
                            const char *asked_for)
{
    if (!strchr(pattern, '/'))
        return name_matches(pattern, name) || name_matches(pattern, basename(path)) ||
               name_matches(pattern, basename(asked_for));

    auto_free char *resolved = realpath(pattern, NULL);
    return name_matches(pattern, path) || name_matches(pattern, asked_for) ||
           (resolved && strcmp(resolved, path) == 0);
}

static void remember_library(struct probes *probes, const char *name)
{
    auto_free char *stem = xasprintf("%.*s", (int)strcspn(name, "."), name);
    const char *kept = probes_intern(probes, stem);

    vector_each(known, &probes->library_names)
        if (*known == kept)
            return;
    vector_push(&probes->library_names, kept);
}

bool targets_select(struct probes *probes, const char *name, const char *path,
                    const char *asked_for)
{
    bool selected = false;

    remember_library(probes, name);
    for (size_t i = 0; i < probes->options.library_count; i++)
        if (pattern_matches(probes->options.libraries[i], name, path, asked_for))
            selected = probes->matched[i] = true;
    return selected;
}

struct error *probes_next_unmatched(struct extension *extension)
{
    struct probes *probes = CONTAINER_OF(extension, struct probes, extension);
    const struct probe_options *options = &probes->options;

    while (probes->next_unmatched < options->library_count) {
        size_t index = probes->next_unmatched++;
        struct spelling spelling = {.typed = options->libraries[index]};

        if (probes->matched[index])
            continue;
        vector_each(name, &probes->library_names)
            spelling_consider(&spelling, *name);
        if (spelling.nearest)
            return error_new("no library matched '%s'; did you mean '%s'?", spelling.typed,
                             spelling.nearest);
        return error_new("no library matched '%s'%s", spelling.typed,
                         probes->library_names.count > 0 ? "" : ": no shared library was loaded");
    }
    if (!options->imports || probes->imports_found)
        return NULL;
    probes->imports_found = true;
    return error_new("--plt matched nothing: the executable imports no functions");
}

void targets_add(struct probed *probed, remote_addr address, struct target target)
{
    struct breakpoint *breakpoint = breakpoint_plant(probed->space, address);

    if (!breakpoint) {
        if (!task_was_killed(probed->task))
            engine_notice(probed->task->engine, "cannot put a breakpoint in %s@%s", target.name,
                          target.library);
        return;
    }
    target.name = probes_intern(probed->probes, target.name);
    vector_each(other, &breakpoint->targets)
        if (other->kind == target.kind && other->name == target.name)
            return;
    vector_push(&breakpoint->targets, target);
}

static remote_addr read_got(const struct space *space, const struct object *object,
                            const struct got_entry *entry)
{
    return space_read_word(space, object->bias + entry->address);
}

/* An ifunc picks code of its own library, or of the vDSO. An entry that points anywhere else is
 * not bound yet, or is bound to another library's function of that name. */
static void add_resolved(struct probed *probed, const struct object *library,
                         const struct symbol *ifunc, remote_addr address)
{
    const struct object *holder = space_object_at(probed->space, address);

    if (holder && (holder == library || holder->end))
        targets_add(probed, address,
                    (struct target){TARGET_EXPORT, ifunc->name, library->name, library->dynamic});
}

/* Resolvers that ran before we could see them have left their answers in GOTs. */
static void plant_resolved_ifuncs(struct probed *probed, const struct object *library,
                                  const struct symbol *ifunc)
{
    const struct space *space = probed->space;

    vector_each(entry, &library->image->got) {
        if (entry->name[0] != '\0')
            break;
        if (entry->use == GOT_IFUNC && entry->addend == ifunc->address)
            add_resolved(probed, library, ifunc, read_got(space, library, entry));
    }
    vector_each(user, &space->objects) {
        const struct got_entry *entry =
            user->image ? image_got_entry(user->image, ifunc->name) : NULL;
        if (entry && (user != library || entry->use == GOT_ADDRESS))
            add_resolved(probed, library, ifunc, read_got(space, user, entry));
    }
}

void targets_plant_exports(struct probed *probed, size_t first_new)
{
    const struct space *space = probed->space;

    for (size_t i = first_new; i < space->objects.count; i++) {
        const struct object *library = &space->objects.items[i];
        if (!library->selected || !library->image)
            continue;
        vector_each(symbol, &library->image->exports) {
            if (!symbol->is_function)
                continue;
            targets_add(probed, library->bias + symbol->address,
                        (struct target){symbol->is_ifunc ? TARGET_RESOLVER : TARGET_EXPORT,
                                        symbol->name, library->name, library->dynamic});
            if (symbol->is_ifunc)
                plant_resolved_ifuncs(probed, library, symbol);
        }
    }
}

/* The loader binds a name to the first object that has it. */
static bool find_import(const struct space *space, const struct got_entry *entry,
                        enum target_kind kind, struct target *target)
{
    for (size_t i = 1; entry->is_import && i < space->objects.count; i++) {
        const struct object *library = &space->objects.items[i];
        const struct symbol *symbol =
            library->image ? image_export(library->image, entry->name) : NULL;
        if (symbol) {
            *target = (struct target){kind, entry->name, library->name, library->dynamic};
            return symbol->is_function || kind == TARGET_STUB;
        }
    }
    *target = (struct target){kind, entry->name, "?", 0};
    return entry->is_import && kind == TARGET_STUB;
}

static void plant_stubs(struct probed *probed, const struct segment *segment,
                        const struct map *stub_entries)
{
    const struct space *space = probed->space;
    const struct object *executable = &space->objects.items[0];
    remote_addr start = executable->bias + segment->address;
    auto_maps struct maps maps = maps_read(probed->task->thread.tid);
    const struct mapping *mapping = maps_find(&maps, start);
    size_t size = mapping ? MIN(segment->file_size, mapping->end - start) : 0;
    auto_free uint8_t *bytes = xcalloc(size, 1);
    struct text text = {space->abi, bytes, memory_peek(space->memory, start, bytes, size),
                        segment->address, executable->image->plt_got};
    struct target target;
    struct stub stub;

    for (size_t offset = 0; arch_next_stub(&text, &offset, &stub);) {
        const struct got_entry *entry = map_get(stub_entries, stub.got_entry);
        if (entry && find_import(space, entry, TARGET_STUB, &target)) {
            targets_add(probed, executable->bias + stub.jump, target);
            probed->probes->imports_found = true;
        }
    }
}

/* Code can load a GOT entry into a register and call it anywhere, so the function's own entry is
 * the one place that sees every such call. */
static void plant_direct_import(struct probed *probed, const struct got_entry *entry)
{
    const struct space *space = probed->space;
    const struct object *executable = &space->objects.items[0];
    remote_addr address = read_got(space, executable, entry);
    const struct object *holder = space_object_at(space, address);
    struct target target;

    if (holder && holder != executable && find_import(space, entry, TARGET_IMPORT, &target)) {
        targets_add(probed, address, target);
        probed->probes->imports_found = true;
    }
}

void targets_plant_imports(struct probed *probed)
{
    const struct space *space = probed->space;
    const struct image *image = space->objects.count > 0 ? space->objects.items[0].image : NULL;
    struct map stub_entries = {0};

    if (!image)
        return;
    vector_each(entry, &image->got) {
        if (entry->use == GOT_STUB)
            map_put(&stub_entries, entry->address, entry);
        else if (entry->use == GOT_ADDRESS)
            plant_direct_import(probed, entry);
    }
    vector_each(segment, &image->segments)
        if (segment->executable && stub_entries.count > 0)
            plant_stubs(probed, segment, &stub_entries);
    map_free(&stub_entries);
}
