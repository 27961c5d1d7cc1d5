/* How reports put stacks: in a few words. */
#ifndef REPORT_WORDING_STACK_H
#define REPORT_WORDING_STACK_H

#include "base/buffer.h"
#include "event/stack.h"

/* Whether it is of the C library or the loader. */
bool frame_is_in_runtime(const struct stack_frame *frame);

/* Where the program's own frames end. Below them are the C library's, and perhaps _start. */
size_t stack_own_end(const struct stack *stack);

/* "flush_log spike.c:15", or "app+0x1189". */
void wording_add_frame(struct buffer *out, const struct stack_frame *frame, bool with_line);

/* "flush_log spike.c:15 < main": up to this many frames, without the C library's at either end. */
void wording_add_stack(struct buffer *out, const struct stack *stack, size_t frames);

#endif
