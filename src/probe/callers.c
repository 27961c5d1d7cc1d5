/* Works out from the program's code what a breakpoint hit alone does not say: whether the call is
 * wanted, and under which name it was made. That is done once for each place that calls. */
#include "probe/state.h"

#include "desc/lookup.h"
#include "image/demangle.h"

enum { CALL_BYTES = 8, STUB_BYTES = 24, MAX_FUNCTION_BYTES = 256 << 10 };

struct caller {
    const struct object *object; /* NULL for generated code */
    bool through_pointer;        /* that is not in its GOT */
    const char *callee;          /* the name of the GOT entry that it called through */
    const char *import;          /* the same, if that leads straight to the breakpoint */
    remote_addr resolver;        /* of the ifunc of its own that it called */
};

static struct text text_of(const struct object *object, const struct code *code,
                           remote_addr address)
{
    return (struct text){object->image->abi, code->bytes, code->length, address - object->bias,
                         object->image->plt_got};
}

static uint64_t got_entry_called(const struct space *space, const struct object *object,
                                 struct callee callee)
{
    struct stub stub;

    if (!callee.code)
        return callee.got_entry;

    struct code code = space_read_code(space, object->bias + callee.code, STUB_BYTES);
    struct text text = text_of(object, &code, object->bias + callee.code);
    return arch_next_stub(&text, &(size_t){0}, &stub) ? stub.got_entry : 0;
}

static struct caller find_caller(const struct space *space, remote_addr function,
                                 remote_addr return_address)
{
    const struct object *object = space_object_at(space, return_address);
    struct caller caller = {.object = object};

    if (!object || !object->image)
        return caller;

    struct code code = space_read_code(space, return_address - CALL_BYTES, CALL_BYTES);
    struct text text = text_of(object, &code, return_address - CALL_BYTES);
    struct callee callee = arch_find_callee(&text);
    uint64_t address = got_entry_called(space, object, callee);

    caller.through_pointer = !callee.code && !callee.got_entry;
    vector_each(entry, &object->image->got) {
        if (entry->address != address)
            continue;
        caller.callee = entry->name;
        if (space_read_word(space, object->bias + address) != function)
            continue;
        if (entry->use == GOT_IFUNC)
            caller.resolver = object->bias + entry->addend;
        else if (entry->name[0] != '\0')
            caller.import = entry->name;
    }
    return caller;
}

static bool imports(const struct object *object, const struct target *target)
{
    return object && object->image && image_got_entry(object->image, target->symbol);
}

static bool is_imported_elsewhere(const struct space *space, const struct target *target)
{
    vector_each(object, &space->objects)
        if (object->dynamic != target->owner && imports(object, target))
            return true;
    return false;
}

/* A callback that ends in a tail call, as qsort's may in strcmp, leaves the library's own return
 * address. So does a function of the library that is itself passed as a callback. */
static bool applies(const struct space *space, const struct target *target,
                    const struct caller *caller)
{
    if (target->is_resolver)
        return true;
    if (target->kind == TARGET_EXPORT)
        return !caller->object || caller->object->dynamic != target->owner ||
               (caller->through_pointer && is_imported_elsewhere(space, target));

    bool is_importer = caller->object && caller->object->dynamic == target->importer;

    /* A stub in a non-PIE executable can be the function's address for every library too. */
    if (target->kind == TARGET_STUB)
        return is_importer || !caller->callee || strcmp(caller->callee, target->symbol) != 0;
    return target->kind != TARGET_IMPORT || is_importer;
}

/* Several names can share an address, as memcpy and memmove do. */
static int rank(const struct space *space, const struct target *target, const struct caller *caller)
{
    const bool merits[] = {
        target->is_resolver,
        caller->import && strcmp(caller->import, target->symbol) == 0,
        caller->resolver && caller->resolver == target->resolver,
        imports(caller->object, target),
        caller->through_pointer && is_imported_elsewhere(space, target),
        !target->is_local,
        target->symbol[0] != '_',
        abi_function(space->abi, target->library, target->symbol) != NULL,
        !target->is_weak,
        target->size == 0, /* an ifunc's name, rather than that of what it chose */
        target->kind == TARGET_EXPORT,
    };
    int rank = 0;

    for (size_t i = 0; i < COUNT_OF(merits); i++)
        rank = 2 * rank + merits[i];
    return rank;
}

static bool choose_target(const struct space *space, const struct breakpoint *breakpoint,
                          const struct caller *caller, struct call_site *site)
{
    int best = -1;

    vector_each(target, &breakpoint->targets) {
        int merit = applies(space, target, caller) ? rank(space, target, caller) : -1;
        if (merit > best) {
            best = merit;
            site->target = *target;
        }
        site->is_entry |= target->kind == TARGET_ENTRY;
    }
    return best >= 0;
}

/* The caller's name for a function outranks the one that it was selected by. */
static bool take_called_name(struct probed *probed, const struct caller *caller,
                             struct target *target)
{
    static const unsigned ways[] = {[TARGET_EXPORT] = RULE_EXPORTS,
                                    [TARGET_ENTRY] = RULE_ENTRIES,
                                    [TARGET_STUB] = RULE_IMPORTS,
                                    [TARGET_IMPORT] = RULE_IMPORTS};
    const struct object *subject =
        space_find_object(probed->space, target->importer ?: target->owner);

    if (!caller->import || !subject || strcmp(caller->import, target->symbol) == 0)
        return true;
    target->symbol = dict_intern(&probed->probes->strings, caller->import);
    return !rulebook_excludes(&probed->probes->rules, subject->selection, ways[target->kind],
                              target->symbol);
}

static void describe(struct probed *probed, remote_addr address, struct call_site *site)
{
    const struct space *space = probed->space;
    const struct target *target = &site->target;
    const struct object *owner = space_find_object(space, target->owner);
    const struct symbol *exported = owner && owner->image && target->kind == TARGET_STUB
                                        ? image_export(owner->image, target->symbol)
                                        : NULL;
    struct function_identity function = {space->abi, target->library, target->symbol,
                                         .tid = probed->task->thread.tid,
                                         .is_local = target->is_local};
    auto_free char *name = demangle(target->symbol, false);

    if (owner) {
        function.family = families_find(owner->families, space->abi, target->symbol);
        function.bias = owner->bias;
        if (target->size > 0)
            function.address = exported ? owner->bias + exported->address : address;
    }
    site->name = name ? dict_intern(&probed->probes->strings, name) : target->symbol;
    site->desc = prototypes_find(probed->probes->prototypes, &function);
    site->in_go = owner && owner->is_go;
    site->in_executable = owner == space->objects.items;
}

/* The code after a call of these is often where the exception or the jump lands. */
static bool leaves_by_jump(const char *name)
{
    static const char *const names[] = {
        "__cxa_throw", "__cxa_rethrow", "_Unwind_Resume", "longjmp",
        "_longjmp",    "siglongjmp",    "__longjmp_chk",
    };

    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(name, names[i]) == 0)
            return true;
    return false;
}

static struct call_site *make_site(struct probed *probed, const struct breakpoint *breakpoint,
                                   remote_addr return_address)
{
    const struct space *space = probed->space;
    struct caller caller = find_caller(space, breakpoint->address, return_address);
    struct call_site *site = NEW(struct call_site);

    site->is_wanted =
        choose_target(space, breakpoint, &caller, site) &&
        (site->target.is_resolver || take_called_name(probed, &caller, &site->target));
    if (site->is_wanted && !site->target.is_resolver)
        describe(probed, breakpoint->address, site);

    const struct object *importer = space_find_object(space, site->target.importer);
    site->caller = importer ? importer->name : caller.object ? caller.object->name : NULL;
    site->is_imported = site->is_wanted && is_imported_elsewhere(space, &site->target);
    site->leaves_by_jump = site->is_wanted && leaves_by_jump(site->target.symbol);
    site->runs_main = site->is_wanted && strcmp(site->target.symbol, "__libc_start_main") == 0;
    site->is_handler =
        arch_is_signal_return(space->abi, space_read_code(space, return_address, STUB_BYTES));
    return site;
}

const struct call_site *callers_find_site(struct probed *probed, struct breakpoint *breakpoint,
                                          remote_addr return_address)
{
    const struct space *space = probed->space;
    struct call_site *site = map_get(&breakpoint->sites, return_address);

    /* Generated code has no end of places, and they are all alike. */
    if (!site && !space_object_at(space, return_address))
        site = map_get(&breakpoint->sites, return_address = 0);
    if (!site) {
        site = make_site(probed, breakpoint, return_address);
        map_put(&breakpoint->sites, return_address, site);
    }
    return site->is_wanted ? site : NULL;
}

struct jumps callers_find_jumps(const struct space *space, struct breakpoint *breakpoint)
{
    size_t size = 0;

    if (breakpoint->jumps)
        return *breakpoint->jumps;
    vector_each(target, &breakpoint->targets)
        if (target->kind != TARGET_STUB)
            size = MAX(size, MIN(target->size, MAX_FUNCTION_BYTES));

    auto_free uint8_t *bytes = xcalloc(size, 1);
    breakpoint->jumps = NEW(struct jumps);
    *breakpoint->jumps = arch_find_jumps(
        &(struct text){.abi = space->abi,
                       .bytes = bytes,
                       .size = space_read_original(space, breakpoint->address, bytes, size)});
    breakpoint->jumps->never_returns &= size < MAX_FUNCTION_BYTES;
    return *breakpoint->jumps;
}
