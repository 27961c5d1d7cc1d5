#include "decode/transfer.h"

#include <string.h>

/* The kernel refuses a longer vector of buffers, and cuts one of messages. */
enum { MAX_VECTOR = 1024 };

/* In words, which holds on every ABI. */
enum { IOV_BASE, IOV_LEN, IOVEC_WORDS };
enum { MSG_IOV = 2, MSG_IOVLEN = 3, MSG_LEN = 7, MMSGHDR_WORDS };

enum shape { ONE_BUFFER, BUFFERS, ONE_MESSAGE, MESSAGES };

static const struct transfer {
    const char *name;
    enum direction direction;
    enum shape shape;
} transfers[] = {
    {"read", DIRECTION_READ, ONE_BUFFER},
    {"pread64", DIRECTION_READ, ONE_BUFFER},
    {"recv", DIRECTION_READ, ONE_BUFFER},
    {"recvfrom", DIRECTION_READ, ONE_BUFFER},
    {"mq_timedreceive", DIRECTION_READ, ONE_BUFFER},
    {"mq_timedreceive_time64", DIRECTION_READ, ONE_BUFFER},
    {"readv", DIRECTION_READ, BUFFERS},
    {"preadv", DIRECTION_READ, BUFFERS},
    {"preadv2", DIRECTION_READ, BUFFERS},
    {"recvmsg", DIRECTION_READ, ONE_MESSAGE},
    {"recvmmsg", DIRECTION_READ, MESSAGES},
    {"recvmmsg_time64", DIRECTION_READ, MESSAGES},
    {"write", DIRECTION_WRITE, ONE_BUFFER},
    {"pwrite64", DIRECTION_WRITE, ONE_BUFFER},
    {"send", DIRECTION_WRITE, ONE_BUFFER},
    {"sendto", DIRECTION_WRITE, ONE_BUFFER},
    {"mq_timedsend", DIRECTION_WRITE, ONE_BUFFER},
    {"mq_timedsend_time64", DIRECTION_WRITE, ONE_BUFFER},
    {"writev", DIRECTION_WRITE, BUFFERS},
    {"pwritev", DIRECTION_WRITE, BUFFERS},
    {"pwritev2", DIRECTION_WRITE, BUFFERS},
    {"vmsplice", DIRECTION_WRITE, BUFFERS},
    {"sendmsg", DIRECTION_WRITE, ONE_MESSAGE},
    {"sendmmsg", DIRECTION_WRITE, MESSAGES},
};

static const struct transfer *find_transfer(const struct call *call)
{
    for (size_t i = 0; i < COUNT_OF(transfers) && !call->library; i++)
        if (strcmp(transfers[i].name, call->name) == 0)
            return &transfers[i];
    return NULL;
}

enum direction transfer_direction(const struct call *call)
{
    const struct transfer *transfer = find_transfer(call);

    return transfer ? transfer->direction : DIRECTION_NONE;
}

struct walk {
    struct source *source;
    struct transfer_visitor *visitor;
    size_t word_size;
};

static bool read_word(const struct walk *walk, remote_addr address, size_t index, uint64_t *word)
{
    *word = 0;
    return walk->source->read(walk->source, PHASE_EXIT, address + index * walk->word_size, word,
                              walk->word_size) == (ssize_t)walk->word_size;
}

static void visit_buffers(const struct walk *walk, remote_addr vector, uint64_t count,
                          uint64_t total)
{
    uint64_t base, size;

    for (size_t i = 0; i < MIN(count, MAX_VECTOR) && total > 0; i++) {
        if (!read_word(walk, vector, i * IOVEC_WORDS + IOV_BASE, &base) ||
            !read_word(walk, vector, i * IOVEC_WORDS + IOV_LEN, &size))
            return;
        size = MIN(size, total);
        total -= size;
        if (size > 0)
            walk->visitor->buffer(walk->visitor, (ptrdiff_t)i, base, size);
    }
}

static bool read_vector(const struct walk *walk, remote_addr message, uint64_t *vector,
                        uint64_t *count)
{
    return read_word(walk, message, MSG_IOV, vector) && read_word(walk, message, MSG_IOVLEN, count);
}

/* msg_len is filled in for each message that was moved. */
static void visit_messages(const struct walk *walk, remote_addr messages, uint64_t count,
                           bool moved)
{
    uint64_t vector, buffers, length;

    for (size_t i = 0; i < MIN(count, MAX_VECTOR); i++) {
        remote_addr message = messages + i * MMSGHDR_WORDS * walk->word_size;
        if (!read_vector(walk, message, &vector, &buffers) ||
            !read_word(walk, message, MSG_LEN, &length))
            return;
        if (walk->visitor->message)
            walk->visitor->message(walk->visitor, i, buffers);
        visit_buffers(walk, vector, buffers, moved ? (uint32_t)length : UINT64_MAX);
    }
}

void transfer_visit(const struct call *call, struct source *source,
                    struct transfer_visitor *visitor)
{
    const struct transfer *transfer = find_transfer(call);
    struct walk walk = {source, visitor, call->abi->word_size};
    uint64_t address = call->registers[1], count = call->registers[2];

    if (!transfer || (transfer->direction == DIRECTION_READ && call->error != 0))
        return;

    uint64_t total = transfer->direction == DIRECTION_READ ? call->result : UINT64_MAX;
    if (transfer->shape == MESSAGES)
        visit_messages(&walk, address, call->error ? (uint32_t)count : call->result, !call->error);
    else if (transfer->shape == ONE_BUFFER && MIN(count, total) > 0)
        visitor->buffer(visitor, ONLY_BUFFER, address, MIN(count, total));
    else if (transfer->shape == BUFFERS ||
             (transfer->shape == ONE_MESSAGE && read_vector(&walk, address, &address, &count)))
        visit_buffers(&walk, address, count, total);
}
