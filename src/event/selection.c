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
