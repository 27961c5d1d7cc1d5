/* Writes a call stack as strace's lines, one for each frame. */
#ifndef OUTPUT_TEXT_STACK_H
#define OUTPUT_TEXT_STACK_H

#include "base/buffer.h"
#include "event/stack.h"

/* The stack may be NULL. */
void text_add_stack(struct buffer *out, const struct stack *stack);

#endif
