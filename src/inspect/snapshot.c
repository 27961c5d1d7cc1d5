#include "inspect/snapshot.h"

#include "desc/lookup.h"

struct call snapshot_call(const struct snapshot_syscall *syscall, struct source *source)
{
    struct call call = {.abi = syscall->abi,
                        .desc = abi_syscall_by_number(syscall->abi, syscall->number),
                        .number = syscall->number,
                        .register_count = SYSCALL_ARGUMENTS};

    call.name = call.desc ? call.desc->name : "unknown";
    for (size_t i = 0; i < SYSCALL_ARGUMENTS; i++)
        call.registers[i] = extend(syscall->arguments[i], call.abi->word_size, false);
    arch_unwrap_syscall(&call, source);
    return call;
}
