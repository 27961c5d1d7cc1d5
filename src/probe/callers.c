/* Works out from the program's code what a breakpoint hit alone does not say: under which name a
 * function was called, and how it can be entered without a call. */
#include "probe/state.h"

#include "desc/lookup.h"
#include "proc/memory.h"

enum { CALL_BYTES = 8, STUB_BYTES = 24, MAX_FUNCTION_BYTES = 64 << 10 };

static bool applies(const struct target *target, const struct space *space,
                    const struct object *caller)
{
    switch (target->kind) {
    case TARGET_EXPORT:
        return !caller || caller->dynamic != target->owner;
    case TARGET_IMPORT:
        return caller == space->objects.items;
    default:
        return true;
    }
}

static struct text text_of(const struct object *object, const struct code *code,
                           remote_addr address)
{
    return (struct text){object->image->abi, code->bytes, code->length, address - object->bias,
                         object->image->plt_got};
}

/* The import that the call before this return address goes through, or NULL. */
static const char *name_called(const struct space *space, const struct object *caller,
                               remote_addr return_address)
{
    struct code code = space_read_code(space, return_address - CALL_BYTES, CALL_BYTES);
    struct text text = text_of(caller, &code, return_address - CALL_BYTES);
    struct callee callee = arch_find_callee(&text);
    struct stub stub = {.got_entry = callee.got_entry};

    if (callee.code) {
        code = space_read_code(space, caller->bias + callee.code, STUB_BYTES);
        text = text_of(caller, &code, caller->bias + callee.code);
        if (!arch_next_stub(&text, &(size_t){0}, &stub))
            return NULL;
    }
    vector_each(entry, &caller->image->got)
        if (entry->address == stub.got_entry)
            return entry->name;
    return NULL;
}

static bool is_imported(const struct target *target, const struct object *caller)
{
    return caller && caller->image && image_got_entry(caller->image, target->name);
}

/* Failing the name that was called: one that the caller imports, is public, and has a prototype. */
static int rank(const struct target *target, const struct abi *abi, const struct object *caller)
{
    return 8 * is_imported(target, caller) + 4 * (target->kind == TARGET_EXPORT) +
           2 * (target->name[0] != '_') +
           (abi_function(abi, target->library, target->name) != NULL);
}

/* Several names can share an address, as memcpy and memmove do. */
const struct target *callers_choose_target(const struct space *space,
                                           const struct breakpoint *breakpoint,
                                           remote_addr return_address)
{
    const struct object *caller = space_object_at(space, return_address);
    const struct target *best = NULL;
    size_t imported = 0;

    vector_each(target, &breakpoint->targets) {
        if (!applies(target, space, caller))
            continue;
        imported += is_imported(target, caller);
        if (!best || rank(target, space->abi, caller) > rank(best, space->abi, caller))
            best = target;
    }

    const char *called = imported > 1 ? name_called(space, caller, return_address) : NULL;
    vector_each(target, &breakpoint->targets)
        if (called && target->kind == best->kind && strcmp(target->name, called) == 0)
            return target;
    return best;
}

struct jumps callers_find_jumps(const struct space *space, remote_addr function, const char *name)
{
    const struct object *object = space_object_at(space, function);
    const struct symbol *symbol =
        object && object->image ? image_export(object->image, name) : NULL;

    if (!symbol || symbol->is_ifunc)
        return (struct jumps){0};

    size_t size = MIN(symbol->size, MAX_FUNCTION_BYTES);
    auto_free uint8_t *bytes = xcalloc(size, 1);
    return arch_find_jumps(
        &(struct text){.abi = space->abi,
                       .bytes = bytes,
                       .size = space_read_original(space, function, bytes, size)});
}
