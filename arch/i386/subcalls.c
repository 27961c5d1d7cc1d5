/* i386 reaches the socket and SysV IPC calls through two multiplexers. */
#include "arch/arch.h"

enum { WORD = 4, IPC_CALL_MASK = 0xffff, IPC_VERSION_SHIFT = 16 };

static const struct call_desc *subcall(const struct call *call, uint64_t number)
{
    return number < call->desc->subcall_count ? call->desc->subcalls[number] : NULL;
}

static bool read_words(struct source *source, remote_addr address, uint32_t *words, size_t count)
{
    return source->read(source, PHASE_ENTRY, address, words, count * WORD) ==
           (ssize_t)(count * WORD);
}

static void become(struct call *call, const struct call_desc *desc, const uint32_t *arguments)
{
    call->desc = desc;
    call->name = desc->name;
    for (size_t i = 0; i < SYSCALL_ARGUMENTS; i++)
        call->registers[i] = arguments[i];
}

static void unwrap_socketcall(struct call *call, struct source *source)
{
    /* By call number, as the kernel copies them. */
    static const uint8_t argument_counts[] = {0, 3, 3, 3, 2, 3, 3, 3, 4, 4, 4,
                                              6, 6, 2, 5, 5, 3, 3, 4, 5, 4};
    const struct call_desc *desc = subcall(call, call->registers[0]);
    uint32_t arguments[SYSCALL_ARGUMENTS] = {0};

    if (desc && call->registers[0] < COUNT_OF(argument_counts) &&
        read_words(source, call->registers[1], arguments, argument_counts[call->registers[0]]))
        become(call, desc, arguments);
}

/* Gives each the arguments that it has as a syscall of its own. */
static void unwrap_ipc(struct call *call, struct source *source)
{
    const struct call_desc *desc = subcall(call, call->registers[0] & IPC_CALL_MASK);
    uint32_t version = (uint32_t)call->registers[0] >> IPC_VERSION_SHIFT;
    uint32_t first = (uint32_t)call->registers[1], second = (uint32_t)call->registers[2];
    uint32_t third = (uint32_t)call->registers[3], pointer = (uint32_t)call->registers[4];
    uint32_t fifth = (uint32_t)call->registers[5];
    uint32_t indirect[2] = {pointer, fifth};

#define IS(text) (strcmp(desc->name, text) == 0)
#define BECOME(...) become(call, desc, (const uint32_t[SYSCALL_ARGUMENTS]){__VA_ARGS__})
    if (!desc)
        return;
    if (IS("semop") || IS("semtimedop")) {
        BECOME(first, pointer, second, fifth);
    } else if (IS("semctl")) {
        if (read_words(source, pointer, indirect, 1))
            BECOME(first, second, third, indirect[0]);
    } else if (IS("msgrcv")) {
        if (version != 0 || read_words(source, pointer, indirect, 2))
            BECOME(first, indirect[0], second, indirect[1], third);
    } else if (IS("msgsnd") || IS("shmat")) {
        BECOME(first, pointer, second, third);
    } else if (IS("msgctl") || IS("shmctl")) {
        BECOME(first, second, pointer);
    } else if (IS("shmdt")) {
        BECOME(pointer);
    } else {
        BECOME(first, second, third);
    }
#undef IS
#undef BECOME
}

void arch_unwrap_syscall(struct call *call, struct source *source)
{
    if (!call->desc || !call->desc->subcalls)
        return;
    if (strcmp(call->name, "socketcall") == 0)
        unwrap_socketcall(call, source);
    else
        unwrap_ipc(call, source);
}
