#include "model/effects.h"

static const struct {
    const char *name;
    unsigned effects;
} by_name[] = {
    {"pipe", EFFECT_STORES_FDS},
    {"pipe2", EFFECT_STORES_FDS},
    {"socketpair", EFFECT_STORES_FDS},
    {"clone", EFFECT_STORES_FDS},
    {"clone3", EFFECT_STORES_FDS},
    {"recvmsg", EFFECT_STORES_FDS},
    {"recvmmsg", EFFECT_STORES_FDS | EFFECT_COUNTS_MESSAGES},
    {"recvmmsg_time64", EFFECT_STORES_FDS | EFFECT_COUNTS_MESSAGES},
    {"sendmsg", EFFECT_SENDS_FDS},
    {"sendmmsg", EFFECT_SENDS_FDS | EFFECT_COUNTS_MESSAGES},
    {"dup", EFFECT_DUPLICATES},
    {"dup2", EFFECT_DUPLICATES},
    {"dup3", EFFECT_DUPLICATES},
    {"fcntl", EFFECT_DUPLICATES},
    {"fcntl64", EFFECT_DUPLICATES},
    {"close", EFFECT_CLOSES},
    {"close_range", EFFECT_CLOSES_RANGE},
    {"unshare", EFFECT_UNSHARES},
    {"bind", EFFECT_NAMES_SOCKET | EFFECT_TAKES_ADDRESS},
    {"connect", EFFECT_NAMES_SOCKET | EFFECT_TAKES_ADDRESS | EFFECT_CONNECTS},
    {"listen", EFFECT_NAMES_SOCKET},
    {"sendfile", EFFECT_WRITES_FIRST | EFFECT_READS_SECOND},
    {"sendfile64", EFFECT_WRITES_FIRST | EFFECT_READS_SECOND},
    {"copy_file_range", EFFECT_READS_FIRST | EFFECT_WRITES_SECOND},
    {"splice", EFFECT_READS_FIRST | EFFECT_WRITES_SECOND},
    {"tee", EFFECT_WRITES_SECOND},
};

static bool returns_fd(const struct signature *signature)
{
    if (!signature)
        return false;
    for (size_t i = 0; i < signature->branch_count; i++)
        if (returns_fd(signature->branches[i].signature))
            return true;
    return (signature->result && signature->result->role == ROLE_FD) ||
           returns_fd(signature->otherwise);
}

struct call_effect call_effect_of(const struct abi *abi, const struct call_desc *desc)
{
    static const unsigned by_direction[] = {
        [DIRECTION_READ] = EFFECT_READS_FIRST, [DIRECTION_WRITE] = EFFECT_WRITES_FIRST};
    const struct signature *signature = desc->signature;
    struct call_effect effect = {.is_known = true};

    if (returns_fd(signature))
        effect.effects |= EFFECT_RETURNS_FD;

    /* A message queue's send gives no count of bytes. */
    if (!strstr(desc->name, "mq_"))
        effect.effects |= by_direction[transfer_direction(&(struct call){.name = desc->name})];
    for (size_t i = 0; i < COUNT_OF(by_name); i++)
        if (strcmp(by_name[i].name, desc->name) == 0)
            effect.effects |= by_name[i].effects;
    for (size_t i = 0; i < signature->argument_count && effect.fd_count < MAX_CALL_FILES; i++) {
        const struct member *argument = &signature->arguments[i];
        if (argument->type->role == ROLE_FD && !argument->value)
            effect.fd_registers[effect.fd_count++] = (uint8_t)(argument->offset / abi->word_size);
    }
    return effect;
}

static void add_calls_with(struct syscall_set *set, unsigned effects)
{
    for (const struct abi *abi = abis; abi < abis + abi_count; abi++)
        for (size_t i = 0; i < abi->syscall_count; i++)
            if (call_effect_of(abi, abi->syscalls[i]).effects & effects)
                set->described[abi->index][i] = true;
}

void model_add_opening_calls(struct syscall_set *set)
{
    add_calls_with(set, EFFECTS_OPENING);
}

void model_complete_needs(struct model_needs *needs)
{
    needs->descriptors |= needs->transfers || needs->sockets;
    if (needs->descriptors)
        add_calls_with(&needs->calls, EFFECTS_ON_TABLE |
                                          (needs->transfers ? EFFECTS_TRANSFERRING : 0) |
                                          (needs->sockets ? EFFECT_NAMES_SOCKET : 0));
    if (needs->transfers)
        add_calls_with(&needs->live, EFFECT_COUNTS_MESSAGES);
}
