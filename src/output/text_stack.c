#include "output/text_stack.h"

#include "output/quote.h"

static void add_hex(struct buffer *out, const char *prefix, uint64_t number)
{
    buffer_add(out, prefix);
    buffer_add_digits(out, number, 16, 1);
}

static void add_frame(struct buffer *out, const struct stack_frame *frame)
{
    buffer_add(out, " > ");
    quote_name(out, frame->module ?: "?");
    buffer_add_char(out, '(');
    if (frame->function) {
        quote_name(out, frame->function);
        add_hex(out, "+0x", frame->function_offset);
    }
    add_hex(out, ") [0x", frame->module ? frame->offset : frame->pc);
    buffer_add_char(out, ']');
    if (frame->source) {
        buffer_add_char(out, ' ');
        quote_name(out, frame->source);
        buffer_add_char(out, ':');
        buffer_add_unsigned(out, frame->line);
    }
    buffer_add_char(out, '\n');
}

void text_add_stack(struct buffer *out, const struct stack *stack)
{
    if (!stack)
        return;
    for (size_t i = 0; i < stack->count; i++)
        add_frame(out, &stack->frames[i]);
    if (stack->end == STACK_TOO_DEEP)
        buffer_add(out, " > too many stack frames\n");
    else if (stack->end == STACK_BROKEN)
        buffer_add(out, " > ...\n");
}
