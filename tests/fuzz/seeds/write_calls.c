/* write_calls DIRECTORY: the seeds that must know the numbers of calls, or the layout of records.
 */
#include "base/buffer.h"
#include "desc/lookup.h"
#include "event/call.h"
#include "fast/agent/protocol.h"

#include <errno.h>
#include <linux/netlink.h>
#include <linux/rtnetlink.h>
#include <netinet/in.h>

/* In the imagined program's memory. tracee.c says which descriptors are sockets. */
enum {
    AT = 0x1000,
    ADDRESS = AT + 0x40,
    MESSAGE = AT + 0x60,
    VECTOR = AT + 0xa0,
    TEXT = AT + 0xc0
};
enum { DATA = AT + 0x100, SOCKET = 1, NETLINK_SOCKET = 32 };

static const char *directory;
static struct buffer seed;

#define ADD(type, ...) buffer_add_bytes(&seed, (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}))

static void save(const char *target, const char *name, int variant)
{
    auto_free char *path = xasprintf("%s/%s/%s-%d", directory, target, name, variant);
    auto_fclose FILE *file = fopen(path, "w");

    if (!file || fwrite(seed.bytes, seed.length, 1, file) != 1)
        exit(EXIT_FAILURE);
    seed.length = 0;
}

struct example {
    const char *name;
    int16_t arguments[SYSCALL_ARGUMENTS], result;
};

/* As take_call reads it, after the call's index. */
static void add_call(struct example call)
{
    ADD(uint16_t, (uint16_t)abi_syscall_by_name(abis, call.name)->index, 0);
    ADD(uint8_t, 0);
    buffer_add_bytes(&seed, call.arguments, sizeof call.arguments);
    ADD(int16_t, call.result);
}

static void pad(size_t memory, remote_addr address)
{
    buffer_add_repeated(&seed, 0, memory + (address - AT) - seed.length);
}

/* The data comes next. */
static void add_memory(void)
{
    ADD(uint8_t, 0);

    size_t memory = seed.length;
    ADD(uint8_t, 0, 1, IPPROTO_UDP, SOCK_DGRAM);
    pad(memory, ADDRESS);
    ADD(struct sockaddr_in, {AF_INET, htons(53), {htonl(INADDR_LOOPBACK)}});
    ADD(uint32_t, 16);
    pad(memory, MESSAGE);
    ADD(uint64_t, ADDRESS, 16, VECTOR, 1, DATA, 32, 0);
    pad(memory, VECTOR);
    ADD(uint64_t, DATA, 200, TEXT, 0);
    pad(memory, TEXT);
    buffer_add(&seed, "/a/../b");
    pad(memory, DATA);
}

/* A message of every size of header that the kernel has, and an attribute inside an attribute. */
static void write_netlink(int protocol, uint16_t type)
{
    ADD(uint8_t, 1 + type / 4 % 3, 0);
    add_call((struct example){"sendto", {NETLINK_SOCKET + protocol, DATA, 200}, 200});
    add_memory();
    ADD(struct nlmsghdr, {200, type, NLM_F_REQUEST});
    for (uint16_t i = 0; i < 40; i++)
        ADD(struct nlattr, {160 - 4 * i, 1 + i % 7});
    save("decode", "netlink", protocol << 8 | type);
}

static const struct example story[] = {
    {"socket", {AF_INET, SOCK_DGRAM}, SOCKET},
    {"connect", {SOCKET, ADDRESS, 16}},
    {"sendto", {SOCKET, DATA, 26}, 26},
    {"recvmsg", {SOCKET, MESSAGE}, 26},
    {"openat", {-100, TEXT}, 5},
    {"writev", {5, VECTOR, 1}, 200},
    {"openat", {5, TEXT}, -ENOENT},
    {"dup3", {5, 7}, 7},
    {"execve", {TEXT, VECTOR + 16}, -EACCES},
    {"sendmsg", {SOCKET, MESSAGE}, -ECONNREFUSED},
};

static void write_stories(void)
{
    static const char query[] = "\0\7\1\0\0\1\0\0\0\0\0\0\3www\4test\0\0\1\0\1";

    for (int command = 0; command < 8; command++) {
        ADD(uint8_t, command, 0, COUNT_OF(story));
        for (size_t i = 0; i < COUNT_OF(story); i++)
            add_call(story[i]);
        add_memory();
        buffer_add_bytes(&seed, query, sizeof query);
        save("reports", "story", command);
    }
    for (size_t i = 0; i < COUNT_OF(story); i++) {
        ADD(uint8_t, i, 0);
        add_call(story[i]);
        add_memory();
        ADD(uint64_t, CMSG_LEN(sizeof(int)), SOL_SOCKET | (uint64_t)SCM_RIGHTS << 32, 5);
        save("decode", story[i].name, (int)i);
    }
}

static void add_allocation(enum allocator allocator, uint64_t old, uint64_t size, uint64_t result)
{
    struct allocator_record record = {
        {sizeof(struct record) + allocator_call_size(2), RECORD_ALLOCATOR},
        {allocator, AT, old, size, 0, MAP_ANONYMOUS, allocator, .depth = 2, {size, 1}}};

    buffer_add_bytes(&seed, &record, record.record.size);
    ADD(struct allocator_end_record,
        {{sizeof(struct allocator_end_record), RECORD_ALLOCATOR_END}, AT, result});
}

static void write_rings(int command)
{
    ADD(uint8_t, command, 0, 0, 4 * command);
    ADD(struct call_record, {{sizeof(struct call_record) + 24, RECORD_SYSCALL},
                             (uint64_t)abi_syscall_number(abis, "write"),
                             .arguments = {1, AT, 8}});
    ADD(uint64_t, AT, 8, UINT64_MAX);
    ADD(struct syscall_end_record, {{sizeof(struct syscall_end_record), RECORD_SYSCALL_END}, 8});
    ADD(struct call_record, {{sizeof(struct call_record), RECORD_FUNCTION}, AT, AT, AT});
    ADD(struct function_end_record,
        {{sizeof(struct function_end_record), RECORD_FUNCTION_END}, 0, AT, AT + 8});
    save("rings", "calls", command);

    ADD(uint8_t, command, command, 0, 0);
    add_allocation(ALLOCATOR_MALLOC, 0, 16, AT);
    add_allocation(ALLOCATOR_REALLOC, AT, 32, DATA);
    add_allocation(ALLOCATOR_FREE, DATA, 0, 0);
    add_allocation(ALLOCATOR_MMAP, 0, 4 * AT, AT);
    add_allocation(ALLOCATOR_MUNMAP, 2 * AT, AT, 0);
    add_allocation(ALLOCATOR_MREMAP, 3 * AT, 4 * AT, 16 * AT);
    save("rings", "heap", command);
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return EXIT_FAILURE;
    directory = argv[1];
    for (int type = RTM_BASE; type < RTM_MAX; type += 4)
        write_netlink(NETLINK_ROUTE, type);
    for (int protocol = 1; protocol <= NETLINK_CRYPTO; protocol++)
        write_netlink(protocol, protocol == NETLINK_SOCK_DIAG ? 20 : NLMSG_MIN_TYPE);
    write_stories();
    for (int command = 0; command < 3; command++)
        write_rings(command);
    return EXIT_SUCCESS;
}
