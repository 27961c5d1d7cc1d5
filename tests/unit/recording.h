/* A source that holds memory for each phase, so that the decoder can be tested with no process. */
#ifndef RECORDING_H
#define RECORDING_H

#include "decode/decode.h"

enum { MEMORY_AT = 0x10000, MEMORY_SIZE = 8192 };

struct recording {
    struct source source;
    uint8_t memory[2][MEMORY_SIZE]; /* by phase */
    bool captured;
};

static inline ssize_t recording_read(struct source *source, enum phase phase, remote_addr address,
                                     void *bytes, size_t size)
{
    const struct recording *recording = CONTAINER_OF(source, struct recording, source);
    uint64_t offset = address - MEMORY_AT;

    if (!recording->captured)
        return NOT_CAPTURED;
    if (offset >= MEMORY_SIZE)
        return 0;
    size = MIN(size, MEMORY_SIZE - offset);
    memcpy(bytes, recording->memory[phase] + offset, size);
    return (ssize_t)size;
}

static inline bool recording_fact(struct source *source, enum phase phase, enum fact fact,
                                  int64_t key, struct buffer *out)
{
    (void)source, (void)phase;
    if (fact == FACT_FD_PATH && key == fact_key(0, 3))
        buffer_add(out, "/a<b>");
    return fact == FACT_FD_PATH && key == fact_key(0, 3);
}

#define RECORDING                                                    \
    {                                                                \
        .source = {recording_read, recording_fact}, .captured = true \
    }

#endif
