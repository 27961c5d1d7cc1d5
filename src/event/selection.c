#include "event/selection.h"

bool syscall_set_is_full(const struct syscall_set *set)
{
    for (size_t abi = 0; abi < abi_count; abi++) {
        for (size_t i = 0; i < abis[abi].syscall_count; i++)
            if (!set->described[abi][i])
                return false;
    }
    return true;
}

bool syscall_set_is_empty(const struct syscall_set *set)
{
    return !set->unknown && !memchr(set->described, true, sizeof set->described);
}

void syscall_set_add(struct syscall_set *set, const struct syscall_set *more)
{
    set->unknown |= more->unknown;
    for (size_t abi = 0; abi < MAX_ABIS; abi++)
        for (size_t i = 0; i < MAX_SYSCALLS; i++)
            set->described[abi][i] |= more->described[abi][i];
}

void syscall_set_keep_classes(struct syscall_set *set, uint32_t classes)
{
    set->unknown = false;
    for (size_t abi = 0; abi < abi_count; abi++)
        for (size_t i = 0; i < abis[abi].syscall_count; i++)
            set->described[abi][i] &= (abis[abi].syscalls[i]->classes & classes) != 0;
}

bool number_set_has(const struct number_set *set, int number)
{
    vector_each(listed, &set->listed)
        if (*listed == number)
            return !set->inverted;
    return set->inverted && number >= 0;
}
