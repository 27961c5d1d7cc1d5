/* Bytes that turn from 1 to 0 when the engine's thread dies, however it dies.
 *
 * With no tracer, a dispatched syscall kills the program; so such a byte is the selector of its
 * dispatch. It is the low byte of a robust futex that the thread owns. The kernel clears that
 * before it lets the tracees go. A futex holds its owner's id, so that id must end in the byte 1.
 */
#ifndef FAST_LIFELINE_H
#define FAST_LIFELINE_H

#include "base/base.h"

#include <linux/futex.h>

struct lifelines {
    struct robust_list_head head;
    size_t count;
};

/* The word must be at the start of a page, and the page before it ours alone. Call these in a
 * thread from fast_create_thread. */
bool lifeline_hold(struct lifelines *lifelines, uint32_t *word) MUST_CHECK;
void lifeline_drop(struct lifelines *lifelines, uint32_t *word);

#endif
