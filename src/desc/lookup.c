#include "desc/lookup.h"

#include "base/vector.h"

#include <fnmatch.h>
#include <string.h>

const struct abi *abi_by_audit_arch(uint32_t audit_arch)
{
    for (size_t i = 0; i < abi_count; i++)
        if (abis[i].audit_arch == audit_arch)
            return &abis[i];
    return NULL;
}

const struct abi *abi_by_elf_machine(uint32_t machine, size_t word_size)
{
    for (size_t i = 0; i < abi_count; i++)
        if (abis[i].elf_machine == machine && abis[i].word_size == word_size)
            return &abis[i];
    return NULL;
}

const struct call_desc *abi_syscall_by_number(const struct abi *abi, uint64_t number)
{
    return number < abi->number_count ? abi->by_number[number] : NULL;
}

static int compare_name_to_call(const void *name, const void *call)
{
    return strcmp(name, (*(const struct call_desc *const *)call)->name);
}

static const struct call_desc *find_call(const struct call_desc *const *calls, size_t count,
                                         const char *name)
{
    const struct call_desc *const *found =
        bsearch(name, calls, count, sizeof(const struct call_desc *), compare_name_to_call);
    return found ? *found : NULL;
}

const struct call_desc *abi_syscall_by_name(const struct abi *abi, const char *name)
{
    return find_call(abi->syscalls, abi->syscall_count, name);
}

int64_t abi_syscall_number(const struct abi *abi, const char *name)
{
    const struct call_desc *desc = abi_syscall_by_name(abi, name);

    for (uint32_t number = 0; desc && number < abi->number_count; number++)
        if (abi->by_number[number] == desc)
            return number;
    return -1;
}

const struct call_desc *abi_function(const struct abi *abi, const char *soname, const char *name)
{
    for (size_t i = 0; i < abi->library_count; i++) {
        const struct library_desc *library = &abi->libraries[i];
        const struct call_desc *function =
            find_call(library->functions, library->function_count, name);
        if (function && fnmatch(library->pattern, soname, FNM_EXTMATCH) == 0)
            return function;
    }
    return NULL;
}

const struct constant *enum_find(const struct type *type, uint64_t value)
{
    size_t low = 0, high = type->count;

    while (low < high) {
        size_t middle = (low + high) / 2;
        if (type->constants[middle].value < value)
            low = middle + 1;
        else
            high = middle;
    }
    return low < type->count && type->constants[low].value == value ? &type->constants[low] : NULL;
}

const char *enum_name(const struct type *type, uint64_t value)
{
    const struct constant *constant = enum_find(type, value);
    return constant ? constant->name : NULL;
}

const struct member *struct_member(const struct type *type, const char *name)
{
    for (size_t i = 0; i < type->count; i++)
        if (strcmp(type->members[i].name, name) == 0)
            return &type->members[i];
    return NULL;
}

static int compare_value_to_branch(const void *value, const void *branch)
{
    return COMPARE(*(const uint64_t *)value, ((const struct branch *)branch)->value);
}

const struct branch *branch_find(const struct branch *branches, size_t count, uint64_t value)
{
    if (count == 0)
        return NULL;
    return bsearch(&value, branches, count, sizeof *branches, compare_value_to_branch);
}

const char *errno_name(uint64_t number)
{
    return enum_name(DESCRIBED(abis, errno_code), number);
}

const char *signal_name(uint64_t number)
{
    return enum_name(DESCRIBED(abis, signal), number);
}
