/* Shows all the data that a call read or wrote, in hex and ASCII. */
#include "output/text_sink.h"

#include "decode/transfer.h"

#include <inttypes.h>

enum { ROW = 16, CHUNK = 64 << 10, MIN_OFFSET_DIGITS = 5 };

/* Of one call. The program waits meanwhile, and can ask to write terabytes of untouched memory. */
enum { MAX_DUMPED = 64 << 20 };

struct dump {
    struct transfer_visitor visitor;
    struct stream *stream;
    const struct thread *thread;
    uint64_t room;
};

static void add_row(struct buffer *out, const uint8_t *bytes, size_t count)
{
    enum { HEX_WIDTH = 3 * ROW + 4 };
    char *hex = memset(buffer_extend(out, HEX_WIDTH + ROW), ' ', HEX_WIDTH + ROW);
    char *text = hex + HEX_WIDTH;

    for (size_t i = 0; i < count; i++) {
        hex += i % (ROW / 2) == 0 ? 2 : 1;
        *hex++ = "0123456789abcdef"[bytes[i] >> 4];
        *hex++ = "0123456789abcdef"[bytes[i] & 0xf];
        text[i] = (char)(bytes[i] >= ' ' && bytes[i] <= '~' ? bytes[i] : '.');
    }
    buffer_add(out, " |\n");
}

static void dump_message(struct transfer_visitor *visitor, size_t index, uint64_t buffers)
{
    struct dump *dump = CONTAINER_OF(visitor, struct dump, visitor);

    buffer_add_format(&dump->stream->buffer, " = %" PRIu64 " buffers in vector %zu\n", buffers,
                      index);
}

static void dump_buffer(struct transfer_visitor *visitor, ptrdiff_t index, remote_addr address,
                        uint64_t size)
{
    struct dump *dump = CONTAINER_OF(visitor, struct dump, visitor);
    struct source *source = dump->thread->source;
    struct buffer *out = &dump->stream->buffer;
    int digits = MAX(snprintf(NULL, 0, "%" PRIx64, size - 1), MIN_OFFSET_DIGITS);
    auto_free uint8_t *bytes = xcalloc(MIN(size, CHUNK), 1);

    if (index != ONLY_BUFFER)
        buffer_add_format(out, " * %" PRIu64 " bytes in buffer %td\n", size, index);
    for (uint64_t done = 0, count; done < size && dump->stream->set->failure == 0; done += count) {
        count = MIN(MIN(size - done, CHUNK), dump->room);
        if (count == 0) {
            buffer_add_format(out, " | <%" PRIu64 " more bytes are not shown>\n", size - done);
            return;
        }
        dump->room -= count;
        if (source->read(source, PHASE_EXIT, address + done, bytes, count) != (ssize_t)count) {
            if (done > 0)
                buffer_add_format(
                    out, " | <Cannot fetch %" PRIu64 " byte%s from pid %d @%#" PRIx64 ">\n", count,
                    count == 1 ? "" : "s", dump->thread->tid, address + done);
            return;
        }
        for (size_t at = 0; at < count; at += ROW) {
            buffer_add(out, " | ");
            buffer_add_digits(out, done + at, 16, (unsigned)digits);
            add_row(out, bytes + at, MIN(count - at, ROW));
        }
        stream_commit(dump->stream);
    }
}

void text_dump_transfer(struct text_sink *text, const struct event *event)
{
    const struct text_options *options = &text->options;
    const struct call *call = event->call;

    if (call->state != CALL_RETURNED)
        return;

    bool reads = transfer_direction(call) == DIRECTION_READ;
    if (!number_set_has(reads ? &options->dump_reads : &options->dump_writes,
                        (int)call->registers[0]))
        return;

    struct dump dump = {{dump_message, dump_buffer},
                        logs_get(text->logs, event->thread->tid)->stream,
                        event->thread,
                        MAX_DUMPED};
    transfer_visit(call, event->thread->source, &dump.visitor);
    stream_commit(dump.stream);
}
