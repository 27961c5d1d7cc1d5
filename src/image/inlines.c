#include "image/inlines.h"

#include <dwarf.h>

/* Bounds the recursion on a damaged file. */
enum { MAX_SCOPE_DEPTH = 128 };

/* These have no code of their own, but the functions inside them do. */
static bool groups_functions(int tag)
{
    return tag == DW_TAG_namespace || tag == DW_TAG_module || tag == DW_TAG_structure_type ||
           tag == DW_TAG_class_type || tag == DW_TAG_union_type || tag == DW_TAG_enumeration_type;
}

static void index_functions(Dwarf_Die *parent, struct code_ranges *ranges, unsigned depth)
{
    Dwarf_Die child;

    if (depth == MAX_SCOPE_DEPTH || dwarf_child(parent, &child) != 0)
        return;
    do {
        int tag = dwarf_tag(&child);

        if (tag == DW_TAG_subprogram)
            code_ranges_add(ranges, &child);
        /* A lambda's body lies inside the function that has it. */
        if (tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block || groups_functions(tag))
            index_functions(&child, ranges, depth + 1);
    } while (dwarf_siblingof(&child, &child) == 0);
}

/* dwarf_getscopes would walk the whole unit for each address. */
static bool find_function(struct dwarf_file *file, Dwarf_Die *unit, uint64_t address,
                          Dwarf_Die *function)
{
    struct code_ranges *ranges = map_get(&file->functions, dwarf_dieoffset(unit));

    if (!ranges) {
        ranges = NEW(struct code_ranges);
        index_functions(unit, ranges, 0);
        code_ranges_sort(ranges);
        map_put(&file->functions, dwarf_dieoffset(unit), ranges);
    }
    return code_ranges_find(ranges, file->dwarf, address, function);
}

static bool enter_scope(Dwarf_Die *scope, uint64_t address)
{
    if (dwarf_child(scope, scope) != 0)
        return false;
    do {
        int tag = dwarf_tag(scope);

        if ((tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block) &&
            dwarf_haspc(scope, address) > 0)
            return true;
    } while (dwarf_siblingof(scope, scope) == 0);
    return false;
}

static const char *text_of(Dwarf_Die *die, unsigned name)
{
    return dwarf_formstring(dwarf_attr_integrate(die, name, &(Dwarf_Attribute){0}));
}

/* In C, a linkage name is an alias that the source does not use. */
static const char *name_of(Dwarf_Die *function)
{
    const char *symbol = text_of(function, DW_AT_linkage_name);
    bool is_mangled = symbol && symbol[0] == '_' && (symbol[1] == 'Z' || symbol[1] == 'R');

    return is_mangled ? symbol : text_of(function, DW_AT_name);
}

static struct inlined_call describe_call(Dwarf_Die *unit, Dwarf_Die *call)
{
    struct inlined_call result = {.function = name_of(call)};
    Dwarf_Attribute attribute;
    Dwarf_Word file, line;
    Dwarf_Files *files;

    if (dwarf_formudata(dwarf_attr(call, DW_AT_call_file, &attribute), &file) == 0 &&
        dwarf_formudata(dwarf_attr(call, DW_AT_call_line, &attribute), &line) == 0 &&
        dwarf_getsrcfiles(unit, &files, NULL) == 0) {
        result.source = dwarf_filesrc(files, file, NULL, NULL);
        result.line = (unsigned)line;
    }
    return result;
}

inlined_calls dwarf_file_inlined_calls(struct dwarf_file *file, uint64_t address)
{
    inlined_calls calls = {0};
    Dwarf_Die unit, scope;

    if (!dwarf_file_find_unit(file, address, &unit) || !find_function(file, &unit, address, &scope))
        return calls;

    /* GCC splits a function in two, and may inline the one part into the other. */
    const char *function = name_of(&scope) ?: "";
    for (unsigned depth = 0; depth < MAX_SCOPE_DEPTH && enter_scope(&scope, address); depth++) {
        if (dwarf_tag(&scope) != DW_TAG_inlined_subroutine)
            continue;

        struct inlined_call call = describe_call(&unit, &scope);
        if (call.function && (calls.count > 0 || strcmp(call.function, function) != 0))
            vector_push(&calls, call);
    }
    return calls;
}
