#include "event/named_calls.h"

#include "desc/lookup.h"

void call_index_fill(struct call_index *index, const struct named_calls *list)
{
    for (; list->names; list++) {
        auto_free char *names = xstrdup(list->names);
        for (char *rest = names, *name; (name = strsep(&rest, " "));) {
            for (size_t i = 0; i < abi_count; i++) {
                const struct call_desc *desc = abi_syscall_by_name(&abis[i], name);
                if (desc)
                    index->values[i][desc->index] = list->value;
            }
        }
    }
}

void syscall_set_add_listed(struct syscall_set *set, const struct named_calls *list)
{
    struct call_index index = {0};

    call_index_fill(&index, list);
    for (size_t abi = 0; abi < abi_count; abi++)
        for (size_t i = 0; i < MAX_SYSCALLS; i++)
            set->described[abi][i] |= index.values[abi][i] != 0;
}

void syscall_set_add_names(struct syscall_set *set, const char *names)
{
    syscall_set_add_listed(set, (const struct named_calls[]){{names, true}, {0}});
}
