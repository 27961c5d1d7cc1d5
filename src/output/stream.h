/* A buffered output file. The first error ends all writing and is kept. */
#ifndef OUTPUT_STREAM_H
#define OUTPUT_STREAM_H

#include "base/buffer.h"
#include "base/error.h"
#include "base/vector.h"

#include <signal.h>

enum { STREAM_FULL = 64 << 10 };

struct stream {
    struct buffer buffer;
    int fd;
    char *name;
    struct stream_set *set;
};

/* The streams of one run: the log, or one log for each thread. */
struct stream_set {
    VECTOR(struct stream *) streams;
    bool unbuffered; /* someone is watching, or the program writes to the same file */
    bool appends;    /* to files that exist */
    bool dirty;      /* some stream has bytes waiting */
    int failure;     /* an errno */
    char *failed_name;

    /* Once this is set, a signal makes a blocked write give up and keep its bytes. */
    const volatile sig_atomic_t *impatient;
};

/* NULL, with errno set, on failure. */
struct stream *stream_open(struct stream_set *set, const char *path);

/* Takes over the fd. */
struct stream *stream_adopt(struct stream_set *set, int fd, const char *name);

void stream_flush(struct stream *stream);

/* Call after adding an event to the buffer: writes it now, or leaves it for a flush. */
static inline void stream_commit(struct stream *stream)
{
    if (stream->set->unbuffered || stream->buffer.length >= STREAM_FULL)
        stream_flush(stream);
    if (stream->buffer.length > 0)
        stream->set->dirty = true;
}

void stream_close(struct stream *stream);

void stream_set_flush(struct stream_set *set);
void stream_set_drop_partial_lines(struct stream_set *set);
void stream_set_fail(struct stream_set *set, const char *name, int error);

/* Flushes and closes every stream, and returns the first error that any had. */
struct error *stream_set_close(struct stream_set *set) MUST_CHECK;

#endif
