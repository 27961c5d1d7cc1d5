#include "fast/plan/recording.h"

#include "desc/desc.h"
#include "fast/agent/capture.h"

struct run {
    const uint8_t *bytes;
    size_t size;
};

/* The longest run that was captured at an address, or any that has the wanted size. The program may
 * still be writing, so each header is read once. */
static struct run find_run(const struct recording *recording, uint64_t address, size_t wanted)
{
    struct run best = {0};
    struct piece piece;

    for (size_t at = 0; best.size < wanted && at + sizeof piece <= recording->size;) {
        memcpy(&piece, recording->pieces + at, sizeof piece);
        __asm__ volatile("" : "+r"(piece.address), "+r"(piece.size));
        at += sizeof piece;
        if (piece.size > recording->size - at)
            break;

        uint64_t offset = address - piece.address;
        bool is_fact = piece.address >= PIECE_ERRNO || address >= PIECE_ERRNO;
        if (offset < piece.size && piece.size - offset > best.size && (!is_fact || offset == 0))
            best = (struct run){recording->pieces + at + offset, piece.size - offset};
        at += align_up(piece.size, PIECE_ALIGNMENT);
    }
    best.size = MIN(best.size, wanted);
    return best;
}

static ssize_t read_captured(struct source *source, enum phase phase UNUSED, remote_addr address,
                             void *bytes, size_t size)
{
    struct recording *recording = CONTAINER_OF(source, struct recording, source);
    struct run run = address < PIECE_ERRNO ? find_run(recording, address, size) : (struct run){0};

    if (size == 0)
        return 0;
    if (run.size == 0) {
        recording->has_missed = true;
        return NOT_CAPTURED;
    }
    memcpy(bytes, run.bytes, run.size);
    return (ssize_t)run.size;
}

static bool add_captured_fact(struct recording *recording, uint64_t name, size_t size,
                              struct buffer *out)
{
    struct run run = find_run(recording, name, size);

    if (!run.bytes || run.size < size) {
        recording->has_missed = true;
        return false;
    }
    buffer_add_bytes(out, run.bytes, size);
    return true;
}

static bool add_float_result(struct recording *recording, struct buffer *out)
{
    auto_buffer struct buffer bits = {0};
    struct float_result result = {0};

    if (!add_captured_fact(recording, PIECE_FLOATS, sizeof result.wide, &bits))
        return false;
    memcpy(&result.wide, bits.bytes, sizeof result.wide);
    memcpy(&result.narrow, bits.bytes, sizeof result.narrow);
    buffer_add_bytes(out, &result, sizeof result);
    return true;
}

static bool add_fact(struct source *source, enum phase phase, enum fact fact, int64_t key,
                     struct buffer *out)
{
    struct recording *recording = CONTAINER_OF(source, struct recording, source);

    switch (fact) {
    case FACT_FLOAT_ARGUMENTS:
        return add_captured_fact(recording, PIECE_FLOATS, MAX_FLOAT_ARGUMENTS * sizeof(uint64_t),
                                 out);
    case FACT_FLOAT_RESULT:
        return add_float_result(recording, out);
    case FACT_ERRNO:
        return add_captured_fact(recording, PIECE_ERRNO, sizeof(int), out);
    case FACT_NETLINK_PROTOCOL:
        return false; /* a plan gives up on such a socket */
    default:
        return recording->live->fact(recording->live, phase, fact, key, out);
    }
}

void recording_init(struct recording *recording, struct source *live)
{
    *recording = (struct recording){.source = {read_captured, add_fact}, .live = live};
}
