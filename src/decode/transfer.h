/* Where the data is that a syscall moved through the descriptor in its first argument. */
#ifndef DECODE_TRANSFER_H
#define DECODE_TRANSFER_H

#include "event/event.h"

enum direction { DIRECTION_NONE, DIRECTION_READ, DIRECTION_WRITE };

enum direction transfer_direction(const struct call *call);

enum { ONLY_BUFFER = -1 };

struct transfer_visitor {
    /* Before the buffers of each message, in a call that takes several. May be NULL. */
    void (*message)(struct transfer_visitor *visitor, size_t index, uint64_t buffers);

    /* index: in a vector of buffers, or ONLY_BUFFER. The size is never 0. */
    void (*buffer)(struct transfer_visitor *visitor, ptrdiff_t index, remote_addr address,
                   uint64_t size);
};

/* For a call that has returned: what it read, or all that it was asked to write. */
void transfer_visit(const struct call *call, struct source *source,
                    struct transfer_visitor *visitor);

#endif
