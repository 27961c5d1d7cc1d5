/* How the report names frames, and which one it takes for a thread's place in the program. */
#ifndef INSPECT_HANG_FRAMES_H
#define INSPECT_HANG_FRAMES_H

#include "base/buffer.h"
#include "event/stack.h"

/* "post_invoice deadlock.c:13", "read libc.so.6" or "app+0x1189". */
void phrase_add_frame(struct buffer *out, const struct stack_frame *frame);

/* The innermost frame outside the C library and the languages' own: its function, the
 * separator, and any line. */
void phrase_add_place(struct buffer *out, const struct stack *stack, char separator);

#endif
