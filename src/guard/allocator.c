/* Which functions make up a program's allocator. Every one that takes a block must be known, since
 * the original would choke on one of ours. */
#include "guard/state.h"

#include "image/symbols.h"

struct known_function {
    const char *names; /* with spaces between */
    enum purpose purpose;
    enum entrance entrance;
};

/* The first object to define one of these gets its calls. */
static const struct known_function standard[] = {
    {"malloc", PURPOSE_MALLOC, ENTRANCE_SIZE_FIRST},
    {"calloc", PURPOSE_CALLOC, ENTRANCE_PRODUCT},
    {"memalign aligned_alloc", PURPOSE_MEMALIGN, ENTRANCE_SIZE_SECOND},
    {"posix_memalign", PURPOSE_POSIX_MEMALIGN, ENTRANCE_SIZE_THIRD},
    {"valloc", PURPOSE_VALLOC, ENTRANCE_SIZE_FIRST},
    {"pvalloc", PURPOSE_PVALLOC, ENTRANCE_SIZE_FIRST},
    {"realloc", PURPOSE_REALLOC, ENTRANCE_BLOCK_AND_SIZE},
    {"free", PURPOSE_FREE, ENTRANCE_BLOCK},
    {"malloc_usable_size", PURPOSE_USABLE_SIZE, ENTRANCE_BLOCK},
    {0},
};

static const struct known_function syscall_wrappers[] = {
    {"read pread recv recvfrom", PURPOSE_FILL, ENTRANCE_BUFFER_SECOND},
    {"write pwrite send sendto", PURPOSE_DRAIN, ENTRANCE_BUFFER_SECOND},
    {"prctl", PURPOSE_PRCTL, ENTRANCE_ALWAYS},
    {"syscall", PURPOSE_SYSCALL, ENTRANCE_ALWAYS},
    {"execve", PURPOSE_EXECVE, ENTRANCE_ALWAYS},
    {0},
};

#define NOTHROW "RKSt9nothrow_t"
#define ALIGNED "St11align_val_t"
#define NEW_FORMS(suffix) "_Znwm" suffix " _Znam" suffix " "
#define DELETE_FORMS(suffix) "_ZdlPv" suffix " _ZdaPv" suffix " "

/* These count only in an allocator. Elsewhere a name may mean something else, and an operator calls
 * malloc or free. The rest of tcmalloc's are aliases. */
static const struct known_function extended[] = {
    {NEW_FORMS("") NEW_FORMS(NOTHROW), PURPOSE_MALLOC, ENTRANCE_SIZE_FIRST},
    {NEW_FORMS(ALIGNED) NEW_FORMS(ALIGNED NOTHROW), PURPOSE_ALIGNED_NEW, ENTRANCE_SIZE_FIRST},
    {DELETE_FORMS("") DELETE_FORMS("m") DELETE_FORMS(NOTHROW) DELETE_FORMS(ALIGNED)
         DELETE_FORMS("m" ALIGNED) DELETE_FORMS(ALIGNED NOTHROW),
     PURPOSE_FREE, ENTRANCE_BLOCK},
    {"mallocx", PURPOSE_MALLOCX, ENTRANCE_SIZE_FIRST},
    {"rallocx", PURPOSE_RALLOCX, ENTRANCE_BLOCK_AND_SIZE},
    {"cfree free_sized free_aligned_sized dallocx sdallocx", PURPOSE_FREE, ENTRANCE_BLOCK},
    {"tc_free_sized tc_delete_sized tc_deletearray_sized", PURPOSE_FREE, ENTRANCE_BLOCK},
    {"sallocx xallocx MallocExtension_GetAllocatedSize", PURPOSE_USABLE_SIZE, ENTRANCE_BLOCK},
    {0},
};

/* A static PIE keeps some of its C library's names local. */
static const struct symbol *find_in(const struct loaded_object *object, const char *name)
{
    const struct symbol *found = NULL;

    if (!object->symbols)
        return image_export(object->image, name);
    vector_each(symbol, &object->symbols->functions)
        if (symbol->name[0] == name[0] && strcmp(symbol->name, name) == 0 &&
            (!found || found->is_local))
            found = symbol;
    return found;
}

static bool has_address(const struct allocator *allocator, remote_addr address)
{
    vector_each(function, &allocator->functions)
        if (function->code.start == address)
            return true;
    return false;
}

/* From the first of the objects in this range that has it. An ifunc leads to one of the others. */
static void add_function(struct allocator *allocator, const object_list *objects, size_t first,
                         size_t end, const struct known_function *known, const char *name)
{
    for (size_t i = first; i < end; i++) {
        const struct symbol *symbol = find_in(&objects->items[i], name);
        if (!symbol || (symbol->is_local && is_of_syscall(known->purpose)))
            continue;

        struct range code = {objects->items[i].bias + symbol->address, symbol->size};
        if (symbol->is_function && !symbol->is_ifunc && !has_address(allocator, code.start))
            vector_push(&allocator->functions,
                        (struct allocator_function){symbol->name, code, known->purpose,
                                                    known->entrance, i});
        return;
    }
}

static void add_functions(struct allocator *allocator, const object_list *objects, size_t first,
                          size_t end, const struct known_function *known)
{
    for (; known->names; known++) {
        auto_free char *names = xstrdup(known->names);
        char *rest = NULL;
        for (char *name = strtok_r(names, " ", &rest); name; name = strtok_r(NULL, " ", &rest))
            add_function(allocator, objects, first, end, known, name);
    }
}

static bool has_function(const struct allocator *allocator, enum purpose purpose)
{
    vector_each(function, &allocator->functions)
        if (function->purpose == purpose)
            return true;
    return false;
}

struct error *allocator_find(struct allocator *allocator, const object_list *objects)
{
    vector_each(object, objects)
        if (find_in(object, "__sanitizer_get_allocated_size"))
            return error_new("it has a sanitizer's allocator, which does its own checks");
    add_functions(allocator, objects, 0, objects->count, standard);
    if (!has_function(allocator, PURPOSE_MALLOC) || !has_function(allocator, PURPOSE_FREE))
        return error_new("it has no malloc and free");

    /* The executable is not an allocator just for having a malloc linked into it. */
    size_t home = allocator->functions.items[0].object;
    for (size_t i = 0; i < objects->count; i++) {
        const struct loaded_object *object = &objects->items[i];
        bool is_jemalloc = find_in(object, "mallocx");
        if (is_jemalloc || (i == home && (home > 0 || find_in(object, "tc_malloc"))))
            add_functions(allocator, objects, i, i + 1, extended);
        if (find_in(object, "__libc_start_main"))
            add_functions(allocator, objects, i, i + 1, syscall_wrappers);

        /* musl gives a block of no bytes instead, and is the one that has neither of these. */
        allocator->realloc_to_nothing_frees |= is_jemalloc || find_in(object, "mallopt");
    }
    return NULL;
}
