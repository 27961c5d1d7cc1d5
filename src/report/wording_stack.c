#include "report/wording_stack.h"

#include "base/text.h"
#include "report/wording.h"

#include <inttypes.h>

bool frame_is_in_runtime(const struct stack_frame *frame)
{
    static const char *const libraries[] = {"libc.so", "libc-2", "libpthread", "ld-", "[vdso]"};

    for (size_t i = 0; i < COUNT_OF(libraries) && frame->module; i++)
        if (starts_with(basename(frame->module), libraries[i]))
            return true;
    return false;
}

void wording_add_frame(struct buffer *out, const struct stack_frame *frame, bool with_line)
{
    if (frame->function) {
        wording_add_name(out, frame->function);
    } else if (frame->module) {
        wording_add_name(out, basename(frame->module));
        buffer_add_format(out, "+%#" PRIx64, frame->offset);
    } else {
        buffer_add_format(out, "%#" PRIx64, frame->pc);
    }
    if (frame->source && with_line) {
        buffer_add_char(out, ' ');
        wording_add_name(out, basename(frame->source));
        buffer_add_format(out, ":%u", frame->line);
    }
}

size_t stack_own_end(const struct stack *stack)
{
    size_t end = stack->count;

    if (stack->end == STACK_COMPLETE && end > 2 && frame_is_in_runtime(&stack->frames[end - 2]))
        end--;
    while (end > 0 && frame_is_in_runtime(&stack->frames[end - 1]))
        end--;
    return end;
}

void wording_add_stack(struct buffer *out, const struct stack *stack, size_t frames)
{
    size_t first = 0, end = stack ? stack_own_end(stack) : 0;

    while (first < end && frame_is_in_runtime(&stack->frames[first]))
        first++;
    if (end == 0 && stack)
        end = stack->count;
    if (end == 0)
        buffer_add(out, "(no stack)");
    for (size_t i = first; i < end && i <= first + frames; i++) {
        buffer_add(out, i > first ? " < " : "");
        if (i == first + frames)
            buffer_add(out, "...");
        else
            wording_add_frame(out, &stack->frames[i], i == first);
    }
}
