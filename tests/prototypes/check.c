/* check ABI          prints C that gives each described function and constant a variable or an
 *                    enumerator, with the type or the value that headers.h gives it.
 * check ABI OBJECT   compares the descriptions with the DWARF of that C, and counts what it saw.
 * check ABI --list   prints each function, after its library's pattern. */
#include "check.h"

#include "base/buffer.h"

#include <dwarf.h>
#include <err.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

void mismatch(struct check *check, const char *where, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    auto_buffer struct buffer text = {0};
    buffer_add_vformat(&text, format, arguments);
    va_end(arguments);
    printf("%s: %s\n", where, buffer_text(&text));
    check->errors++;
}

static void take_stock(struct check *check)
{
    const struct abi *abi = check->abi;

    for (size_t i = 0; i < abi->syscall_count; i++)
        inventory_add(&check->kernel, abi->syscalls[i]->signature);
    for (size_t i = 0; i < abi->library_count; i++) {
        for (size_t j = 0; j < abi->libraries[i].function_count; j++) {
            vector_push(&check->described, abi->libraries[i].functions[j]);
            inventory_add(&check->ours, abi->libraries[i].functions[j]->signature);
        }
    }
}

static void list(const struct abi *abi)
{
    for (size_t i = 0; i < abi->library_count; i++)
        for (size_t j = 0; j < abi->libraries[i].function_count; j++)
            printf("%s %s\n", abi->libraries[i].pattern, abi->libraries[i].functions[j]->name);
}

static void declare(const struct check *check)
{
    puts("#include \"headers.h\"");
    declare_constants(check);
    vector_each(function, &check->described) {
        const char *name = (*function)->name, *stand_in = stand_in_for(name);
        if (stand_in)
            printf("#undef %s\n__typeof__(%s) *function_%s;\n", stand_in, stand_in, name);
    }
}

static void compare(struct check *check, const struct call_desc *function)
{
    auto_free char *name = xasprintf("function_%s", function->name);
    const Dwarf_Die *variable = dict_get(&check->declarations, name);

    if (variable)
        compare_function(check, function, *variable);
    else if (stand_in_for(function->name))
        mismatch(check, function->name, "is not declared");
}

static void index_declarations(struct check *check, Dwarf_Die parent)
{
    Dwarf_Die die;

    for (int end = dwarf_child(&parent, &die); !end; end = dwarf_siblingof(&die, &die)) {
        int tag = dwarf_tag(&die);
        if (tag == DW_TAG_enumeration_type)
            index_declarations(check, die);
        else if ((tag == DW_TAG_variable || tag == DW_TAG_enumerator) && dwarf_diename(&die))
            dict_put(&check->declarations, dwarf_diename(&die),
                     arena_copy(&check->arena, &die, sizeof die));
    }
}

static void compare_with(struct check *check, const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    Dwarf *dwarf = dwarf_begin(fd, DWARF_C_READ);
    Dwarf_CU *unit = NULL;
    Dwarf_Die root;

    if (!dwarf)
        errx(2, "%s: %s", path, dwarf_errmsg(-1));
    while (dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &root, NULL) == 0)
        index_declarations(check, root);
    vector_each(function, &check->described)
        compare(check, *function);
    compare_constants(check);
    printf("%u functions, %u constants, %u fields, %u errors\n", check->functions, check->constants,
           check->fields, check->errors);
    dwarf_end(dwarf);
    close(fd);
}

int main(int argc, char **argv)
{
    struct check check = {0};

    for (size_t i = 0; argc > 1 && i < abi_count; i++)
        if (strcmp(abis[i].name, argv[1]) == 0)
            check.abi = &abis[i];
    if (!check.abi || argc > 3)
        errx(2, "usage: check ABI [OBJECT | --list]");

    take_stock(&check);
    if (argc == 2)
        declare(&check);
    else if (strcmp(argv[2], "--list") == 0)
        list(check.abi);
    else
        compare_with(&check, argv[2]);
    vector_free(&check.described);
    inventory_free(&check.kernel);
    inventory_free(&check.ours);
    dict_free(&check.declarations);
    arena_free(&check.arena);
    return check.errors > 0;
}
