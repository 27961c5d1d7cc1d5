#include "tracee.h"

enum { MAX_ERRNO = 4095, MAX_FACT_LENGTH = 48 };

static struct tracee *tracee_of(struct source *source)
{
    return CONTAINER_OF(source, struct tracee, source);
}

static ssize_t read_memory(struct source *source, enum phase phase, remote_addr address,
                           void *bytes, size_t size)
{
    const struct tracee *tracee = tracee_of(source);
    size_t shift = phase == PHASE_EXIT ? tracee->exit_shift : 0, done = 0;

    while (done < size && (address + done) / MIN_PAGE_SIZE % 4 != 3) {
        size_t offset = (address + done) % MIN_PAGE_SIZE;
        size_t shifted = (offset + shift) % MIN_PAGE_SIZE;
        size_t count = MIN(size - done, MIN_PAGE_SIZE - MAX(offset, shifted));

        memcpy((char *)bytes + done, tracee->memory + shifted, count);
        done += count;
    }
    return (ssize_t)done;
}

static bool add_taken(struct buffer *out, struct input *memory, size_t size)
{
    take_bytes(memory, buffer_extend(out, size), size);
    return true;
}

static bool add_details(struct buffer *out, struct input *memory)
{
    struct fd_details details;

    take_bytes(memory, &details, sizeof details);
    details.kind %= FD_SIGNALFD + 1;
    buffer_add_bytes(out, &details, sizeof details);
    return true;
}

static void take_address(struct input *memory, struct socket_address *address)
{
    address->length = take_number(memory, 1) % sizeof address->storage;
    take_bytes(memory, &address->storage, address->length);
}

static bool add_socket(struct buffer *out, struct input *memory)
{
    static const char *const names[] = {"TCP", "UDP", "TCPv6", "UNIX-STREAM", "NETLINK", "RAW"};
    struct socket_details socket = {.inode = 1};

    snprintf(socket.protocol_name, sizeof socket.protocol_name, "%s", TAKE_ONE_OF(memory, names));
    socket.protocol = (int)take_number(memory, 1);
    socket.type = (int)take_number(memory, 1);
    socket.is_listening = take_number(memory, 1) & 1;
    socket.peer_inode = take_number(memory, 1);
    take_address(memory, &socket.local);
    take_address(memory, &socket.peer);
    buffer_add_bytes(out, &socket, sizeof socket);
    return true;
}

static bool add_name(struct buffer *out, const char *prefix, struct input *memory)
{
    struct input name = take_part(memory, MAX_FACT_LENGTH);
    auto_free char *text = take_string(&name);

    buffer_add(out, prefix);
    buffer_add(out, text);
    return true;
}

/* Each key's facts come from its own place in the memory. The kernel vouches for their form. */
static bool find_fact(struct source *source, enum phase phase, enum fact fact, int64_t key,
                      struct buffer *out)
{
    static const char *const prefixes[] = {"/", "socket:[1]", "pipe:[", "anon_inode:", "/dev/"};
    const struct tracee *tracee = tracee_of(source);
    struct input memory = {tracee->memory, sizeof tracee->memory};
    uint8_t place = (uint8_t)key;

    (void)phase;
    if (!tracee->has_facts)
        return false;
    take_part(&memory, place);
    switch (fact) {
    case FACT_FD_PATH:
        return add_name(out, prefixes[place % COUNT_OF(prefixes)], &memory);
    case FACT_COMM:
    case FACT_EXECUTABLE:
    case FACT_INTERFACE_NAME:
    case FACT_GENERIC_FAMILY:
        return add_name(out, "", &memory);
    case FACT_COMMAND_LINE:
        return add_taken(out, &memory, MAX_FACT_LENGTH);
    case FACT_FD_IS_UNLINKED:
        return place & 1;
    case FACT_FD_DETAILS:
        return add_details(out, &memory);
    case FACT_FD_SOCKET:
    case FACT_FD_ADDRESSES:
        return place % COUNT_OF(prefixes) == 1 && add_socket(out, &memory);
    case FACT_NETLINK_PROTOCOL:
        buffer_add_bytes(out, &(int){place % 32}, sizeof(int));
        return place >= 32;
    case FACT_FD_FLAGS:
    case FACT_TASK_ID:
    case FACT_GROUP_ID:
    case FACT_SESSION_ID:
    case FACT_ERRNO:
        return add_taken(out, &memory, sizeof(int));
    case FACT_FLOAT_ARGUMENTS:
        return add_taken(out, &memory, MAX_FLOAT_ARGUMENTS * sizeof(uint64_t));
    case FACT_FLOAT_RESULT:
        return add_taken(out, &memory, sizeof(struct float_result));
    case FACT_BOOT_TIME:
        buffer_add_bytes(out, &(nanoseconds){1700000000 * SECOND}, sizeof(nanoseconds));
        return true;
    default:
        return false;
    }
}

void tracee_init(struct tracee *tracee, struct input *input)
{
    uint64_t traits = take_number(input, 1);

    tracee->source = (struct source){read_memory, find_fact};
    tracee->thread = (struct thread){NO_SUCH_TASK, NO_SUCH_TASK, &tracee->source};
    tracee->has_facts = !(traits & 1);
    tracee->exit_shift = traits & ~UINT64_C(7);
    take_bytes(input, tracee->memory, sizeof tracee->memory);
}

static void steer(struct call *call, uint64_t choice)
{
    const struct signature *signature = call->desc->signature;

    while (choice > 0 && signature->branch_count > 0 && signature->selector->op == EXPR_FIELD) {
        const struct branch *branch = &signature->branches[choice % signature->branch_count];
        size_t index = signature->selector->number / call->abi->word_size;

        if (index < call->register_count)
            call->registers[index] = branch->value;
        choice /= signature->branch_count;
        signature = branch->signature;
    }
}

/* Most words are small, so the input has two bytes for each, and any high bytes after those. */
struct call take_call(struct input *input, const struct abi *abi, const struct call_desc *desc)
{
    struct call call = {.abi = abi,
                        .desc = desc,
                        .name = desc ? desc->name : "unknown",
                        .register_count = SYSCALL_ARGUMENTS,
                        .stack_arguments = MIN_PAGE_SIZE,
                        .stack_pointer = MIN_PAGE_SIZE};
    uint64_t choice = take_number(input, 2), wide = take_number(input, 1);
    uint64_t words[SYSCALL_ARGUMENTS + 1];

    for (size_t i = 0; i < COUNT_OF(words); i++)
        words[i] = extend(take_number(input, 2), 2, true);
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (wide >> i & 1)
            words[i] = (uint16_t)words[i] | take_number(input, 6) << 16;
    memcpy(call.registers, words, SYSCALL_ARGUMENTS * sizeof *words);
    if (desc)
        steer(&call, choice);
    for (size_t i = 0; i < SYSCALL_ARGUMENTS; i++)
        call.registers[i] = extend(call.registers[i], abi->word_size, false);
    call.result = extend(words[SYSCALL_ARGUMENTS], abi->word_size, true);
    call.error = -call.result <= MAX_ERRNO ? (int)-call.result : 0;
    return call;
}
