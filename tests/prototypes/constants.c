/* Finds the constants that descriptions use, and compares their values. */
#include "check.h"

#include <ctype.h>
#include <dwarf.h>
#include <inttypes.h>
#include <stdio.h>

static void add_type(struct inventory *inventory, const struct type *type);

static void add_members(struct inventory *inventory, const struct member *members, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        dict_put(&inventory->names, members[i].name, inventory);
        add_type(inventory, members[i].type);
    }
}

static void add_type(struct inventory *inventory, const struct type *type)
{
    if (!type || map_get(&inventory->seen, (uintptr_t)type))
        return;
    map_put(&inventory->seen, (uintptr_t)type, inventory);
    if (type->kind != TYPE_EXTERN || type->size == 0)
        add_type(inventory, type->inner);
    switch (type->kind) {
    case TYPE_ENUM:
    case TYPE_FLAGS:
        vector_push(&inventory->sets, type);
        for (size_t i = 0; i < type->count; i++)
            dict_put(&inventory->names, type->constants[i].name, inventory);
        break;
    case TYPE_STRUCT:
    case TYPE_PARTS:
    case TYPE_NOTATION:
        add_members(inventory, type->members, type->count);
        break;
    case TYPE_SWITCH:
        for (size_t i = 0; i < type->count; i++)
            add_type(inventory, type->branches[i].type);
        break;
    default:
        break;
    }
}

void inventory_add(struct inventory *inventory, const struct signature *signature)
{
    if (!signature)
        return;
    add_members(inventory, signature->arguments, signature->argument_count);
    add_type(inventory, signature->result);
    add_type(inventory, signature->note);
    for (size_t i = 0; i < signature->branch_count; i++)
        inventory_add(inventory, signature->branches[i].signature);
    inventory_add(inventory, signature->otherwise);
}

void inventory_free(struct inventory *inventory)
{
    map_free(&inventory->seen);
    dict_free(&inventory->names);
    vector_free(&inventory->sets);
}

static bool is_identifier(const char *name)
{
    while (isalnum((unsigned char)*name) || *name == '_')
        name++;
    return *name == '\0';
}

/* The kernel's names for numbers that reach it unchanged. The library gives them other values. */
static bool is_redefined(const char *name)
{
    static const char *const names[] = {"F_GETLK64",   "F_SETLK64",   "F_SETLKW64",
                                        "O_LARGEFILE", "__O_TMPFILE", "SIGRTMIN"};

    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(names[i], name) == 0)
            return true;
    return false;
}

/* An enumerator is in the DWARF already. A macro is not. */
void declare_constants(const struct check *check)
{
    vector_each(set, &check->ours.sets) {
        for (size_t i = 0; i < (*set)->count; i++) {
            const char *name = (*set)->constants[i].name;
            if (is_identifier(name) && !is_redefined(name))
                printf("#if defined %1$s && !defined macro_%1$s\n#define macro_%1$s macro_%1$s\n"
                       "enum { macro_%1$s = (long long)(%1$s) };\n#endif\n",
                       name);
        }
    }
}

static void compare_constant(struct check *check, const struct constant *constant, size_t size)
{
    auto_free char *macro = xasprintf("macro_%s", constant->name);
    Dwarf_Die *die =
        dict_get(&check->declarations, macro) ?: dict_get(&check->declarations, constant->name);
    Dwarf_Attribute attribute;
    Dwarf_Word value;

    if (!die || dwarf_formudata(dwarf_attr(die, DW_AT_const_value, &attribute), &value) != 0) {
        /* The kernel has more of its constants than these headers do. */
        if (!dict_get(&check->kernel.names, constant->name))
            mismatch(check, constant->name, "is not in the headers");
        return;
    }
    check->constants++;
    if (extend(value, size, false) != extend(constant->value, size, false))
        mismatch(check, constant->name, "is %#" PRIx64 " in the headers, not %#" PRIx64, value,
                 constant->value);
}

void compare_constants(struct check *check)
{
    vector_each(set, &check->ours.sets)
        for (size_t i = 0; i < (*set)->count; i++)
            compare_constant(check, &(*set)->constants[i], (*set)->size);
}
