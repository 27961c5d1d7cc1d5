/* Finds an object's allocator by the names of its functions. */
#include "probe/state.h"

#include "base/text.h"
#include "image/symbols.h"

#include <fnmatch.h>

struct known_function {
    const char *name;
    enum allocator allocator;
};

static const struct known_function functions[] = {
    {"malloc", ALLOCATOR_MALLOC},
    {"valloc", ALLOCATOR_MALLOC},
    {"pvalloc", ALLOCATOR_MALLOC},
    {"mallocx", ALLOCATOR_MALLOC},
    {"calloc", ALLOCATOR_CALLOC},
    {"memalign", ALLOCATOR_MEMALIGN},
    {"aligned_alloc", ALLOCATOR_MEMALIGN},
    {"posix_memalign", ALLOCATOR_POSIX_MEMALIGN},
    {"realloc", ALLOCATOR_REALLOC},
    {"rallocx", ALLOCATOR_REALLOC},
    {"free", ALLOCATOR_FREE},
    {"cfree", ALLOCATOR_FREE},
    {"free_sized", ALLOCATOR_FREE},
    {"free_aligned_sized", ALLOCATOR_FREE},
    {"dallocx", ALLOCATOR_FREE},
    {"sdallocx", ALLOCATOR_FREE},
    {"mmap", ALLOCATOR_MMAP},
    {"mmap64", ALLOCATOR_MMAP},
    {"mremap", ALLOCATOR_MREMAP},
    {"munmap", ALLOCATOR_MUNMAP},
};

static const char *without_prefix(const char *name)
{
    static const char *const prefixes[] = {"je_", "_rjem_", "tc_"};

    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (name[0] == prefixes[i][0] && starts_with(name, prefixes[i]))
            return name + strlen(prefixes[i]);
    return name;
}

static enum allocator function_named(const char *symbol)
{
    const char *name = without_prefix(symbol);

    for (size_t i = 0; i < COUNT_OF(functions); i++)
        if (name[0] == functions[i].name[0] && strcmp(name, functions[i].name) == 0)
            return functions[i].allocator;
    return ALLOCATOR_NONE;
}

/* The global ones, in every form but those for placement. */
static enum allocator operator_named(const char *symbol)
{
#define OPTIONS "?(St11align_val_t)?(RKSt9nothrow_t)"
    if (starts_with(symbol, "_Zn") && fnmatch("_Zn[wa][mj]" OPTIONS, symbol, FNM_EXTMATCH) == 0)
        return ALLOCATOR_MALLOC;
    if (starts_with(symbol, "_Zd") &&
        fnmatch("_Zd[la]Pv?([mj])" OPTIONS, symbol, FNM_EXTMATCH) == 0)
        return ALLOCATOR_FREE;
    return ALLOCATOR_NONE;
#undef OPTIONS
}

static void plant(struct probed *probed, const struct object *object, const struct symbol *symbol,
                  enum allocator allocator)
{
    struct space *space = probed->space;
    remote_addr address = object->bias + symbol->address;
    struct breakpoint *breakpoint = symbol->is_ifunc ? NULL : breakpoint_plant(space, address);

    if (!breakpoint) {
        if (!task_was_killed(probed->task))
            engine_notice(probed->task->engine,
                          "cannot follow %s@%s, so what is said of the heap may be wrong",
                          symbol->name, object->name);
        return;
    }
    if (breakpoint->allocator == ALLOCATOR_NONE)
        vector_push(&space->allocator_code, (struct extent){address, address + symbol->size});
    breakpoint->allocator = allocator;
}

/* The operators of an object that has no malloc call another's, and are seen there. */
static void plant_among(struct probed *probed, struct object *object, const struct symbol *symbols,
                        size_t count)
{
    for (size_t i = 0; i < count; i++) {
        enum allocator allocator =
            symbols[i].is_function ? function_named(symbols[i].name) : ALLOCATOR_NONE;
        if (allocator != ALLOCATOR_NONE)
            plant(probed, object, &symbols[i], allocator);
        object->has_allocator |= allocator == ALLOCATOR_MALLOC;
    }
    for (size_t i = 0; object->has_allocator && i < count; i++)
        if (symbols[i].is_function && operator_named(symbols[i].name) != ALLOCATOR_NONE)
            plant(probed, object, &symbols[i], operator_named(symbols[i].name));
}

/* An executable need not export the allocator that is linked into it. */
static void plant_in_executable(struct probed *probed, struct object *object,
                                const struct maps *maps)
{
    pid_t tid = probed->task->thread.tid;
    const struct mapping *mapping = object_mapping(object, maps);
    auto_close int fd = mapping ? mapping_open(tid, mapping) : -1;
    struct symbols symbols = {0};

    error_free(
        symbols_read(&symbols, object->image, fd, tid, mapping ? mapping->path : object->name));
    plant_among(probed, object, symbols.functions.items, symbols.functions.count);
    symbols_free(&symbols);
    if (!object->has_allocator && probed->space->loader_hook == 0)
        engine_notice(probed->task->engine,
                      "the heap of %s is not followed: it is static, and has no symbol for malloc",
                      object->name);
}

void allocators_plant(struct probed *probed, struct object *object, const struct maps *maps)
{
    if (object == probed->space->objects.items)
        plant_in_executable(probed, object, maps);
    else
        plant_among(probed, object, object->image->exports.items, object->image->exports.count);
}
