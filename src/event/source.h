/* Where a decoder gets a thread's memory, and facts about it. Going through this interface lets
 * one decoder serve a stopped thread, a recording and a test. */
#ifndef EVENT_SOURCE_H
#define EVENT_SOURCE_H

#include "base/buffer.h"
#include "event/facts.h"

/* The moment of a call at which something is read. */
enum phase { PHASE_ENTRY, PHASE_EXIT };

enum { NOT_CAPTURED = -1 };

struct source {
    /* Returns how many bytes lie before the first fault, or NOT_CAPTURED. */
    ssize_t (*read)(struct source *source, enum phase phase, remote_addr address, void *bytes,
                    size_t size);

    /* Appends a fact, or returns false when it is not known. */
    bool (*fact)(struct source *source, enum phase phase, enum fact fact, int64_t key,
                 struct buffer *out);
};

/* For a source: gives a fact that is of a type. */
static inline bool fact_add_record(struct buffer *out, const void *record, size_t size)
{
    buffer_add_bytes(out, record, size);
    return true;
}

/* A fact that is of a type, as it is now. The record is left alone if it is not known. */
static inline bool source_typed_fact(struct source *source, enum fact fact, int64_t key,
                                     void *record, size_t size)
{
    auto_buffer struct buffer bytes = {0};

    if (!source->fact(source, PHASE_EXIT, fact, key, &bytes) || bytes.length != size)
        return false;
    memcpy(record, bytes.bytes, size);
    return true;
}

#endif
