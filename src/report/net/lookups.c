#include "report/net/lookups.h"

#include "report/wording.h"
#include "report/wording_socket.h"

enum { MAX_PENDING = 256, MAX_MESSAGE = NS_INT16SZ + UINT16_MAX };

struct reader {
    struct transfer_visitor visitor;
    struct lookups *lookups;
    const struct model_call *call;
    const struct socket_address *server;
    bool sends;
    struct buffer *bytes;
};

static void conclude(struct lookups *lookups, size_t index, nanoseconds time,
                     struct dns_message *response, int error)
{
    struct lookup lookup = lookups->pending.items[index];

    vector_remove(&lookups->pending, index);
    lookup.ended = time;
    lookup.response = response;
    lookup.error = error;
    lookups->listener->ended(lookups->listener, &lookup);
    free(lookup.name);
}

/* The count of those pending, if there is none. Some resolvers vary the case as a check. */
static size_t find_pending(const struct lookups *lookups, const struct dns_message *message)
{
    size_t index = 0;

    vector_each(lookup, &lookups->pending) {
        if (lookup->id == message->id && lookup->type == message->type &&
            strcasecmp(lookup->name, message->name) == 0)
            break;
        index++;
    }
    return index;
}

/* A query that is sent again has had no answer the first time. */
static void on_query(const struct reader *reader, const struct dns_message *query)
{
    struct lookups *lookups = reader->lookups;
    nanoseconds time = reader->call->call->began;
    size_t earlier = find_pending(lookups, query);

    if (earlier < lookups->pending.count || lookups->pending.count == MAX_PENDING)
        conclude(lookups, earlier % MAX_PENDING, time, NULL, 0);
    lookups->connection->is_dns = true;
    vector_push(&lookups->pending,
                (struct lookup){lookups->connection, *reader->server, xstrdup(query->name),
                                query->id, query->type, time});
}

static void on_message(const struct reader *reader, const char *bytes, size_t size)
{
    struct lookups *lookups = reader->lookups;
    struct dns_message message;

    if (!dns_parse(&message, bytes, size) || message.is_response == reader->sends)
        return;
    if (!reader->sends) {
        size_t index = find_pending(lookups, &message);
        if (index < lookups->pending.count)
            conclude(lookups, index, reader->call->call->ended, &message, 0);
    } else if (message.is_plain || socket_address_port(reader->server) == NS_DEFAULTPORT) {
        on_query(reader, &message);
    }
}

/* In a stream, each message has its length before it. */
static void take_messages(const struct reader *reader)
{
    struct buffer *bytes = reader->bytes;

    if (reader->lookups->connection->is_datagram) {
        on_message(reader, bytes->bytes, bytes->length);
        bytes->length = 0;
    }
    while (bytes->length >= NS_INT16SZ) {
        size_t size = (size_t)((uint8_t)bytes->bytes[0] << 8 | (uint8_t)bytes->bytes[1]);
        if (bytes->length < NS_INT16SZ + size)
            return;
        on_message(reader, bytes->bytes + NS_INT16SZ, size);
        buffer_cut(bytes, 0, NS_INT16SZ + size);
    }
}

static void on_next_message(struct transfer_visitor *visitor, size_t index UNUSED,
                            uint64_t buffers UNUSED)
{
    take_messages(CONTAINER_OF(visitor, struct reader, visitor));
}

static void on_buffer(struct transfer_visitor *visitor, ptrdiff_t index UNUSED, remote_addr address,
                      uint64_t size)
{
    struct reader *reader = CONTAINER_OF(visitor, struct reader, visitor);
    struct source *source = reader->call->thread->source;

    size = MIN(size, 2 * (size_t)MAX_MESSAGE - reader->bytes->length);

    ssize_t count = source->read(source, reader->sends ? PHASE_ENTRY : PHASE_EXIT, address,
                                 buffer_reserve(reader->bytes, size), size);
    reader->bytes->length += (size_t)MAX(count, 0);
}

void lookups_observe(struct lookups *lookups, const struct model_call *call,
                     const struct socket_address *server)
{
    bool sends = transfer_direction(call->call) == DIRECTION_WRITE;
    struct reader reader = {{on_next_message, on_buffer},
                            lookups,
                            call,
                            server,
                            sends,
                            sends ? &lookups->sent : &lookups->received};

    if (!sends && !lookups->connection->is_dns)
        return;
    transfer_visit(call->call, call->thread->source, &reader.visitor);
    take_messages(&reader);
}

void lookups_fail(struct lookups *lookups, nanoseconds time, int error)
{
    while (lookups->pending.count > 0)
        conclude(lookups, 0, time, NULL, error);
}

void lookups_free(struct lookups *lookups)
{
    vector_free(&lookups->pending);
    buffer_free(&lookups->sent);
    buffer_free(&lookups->received);
}
