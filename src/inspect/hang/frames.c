#include "inspect/hang/frames.h"

#include "base/text.h"
#include "report/wording.h"
#include "report/wording_stack.h"

void phrase_add_frame(struct buffer *out, const struct stack_frame *frame)
{
    wording_add_frame(out, frame, true);
    if (frame->function && frame->module && !frame->source) {
        buffer_add_char(out, ' ');
        wording_add_name(out, basename(frame->module));
    }
}

static bool begins_with_any(const char *text, const char *const *prefixes)
{
    for (; text && *prefixes; prefixes++)
        if (starts_with(text, *prefixes))
            return true;
    return false;
}

/* A static program has the C library inside it, and templates put more of the runtime there. */
static bool is_plumbing(const struct stack_frame *frame)
{
    static const char *const modules[] = {"libstdc++", "libc++", "libgcc_s", NULL};
    static const char *const sources[] = {"/usr/include/", "/usr/lib/gcc/", "/rustc/", NULL};
    static const char *const functions[] = {"__",    "_IO_",     "pthread_", "sem_",
                                            "std::", "runtime.", "syscall.", NULL};

    return frame_is_in_runtime(frame) ||
           (frame->module && begins_with_any(basename(frame->module), modules)) ||
           begins_with_any(frame->source, sources) || begins_with_any(frame->function, functions);
}

/* Where the innermost frames of a file have no lines and later ones do, the former are a library's.
 */
void phrase_add_place(struct buffer *out, const struct stack *stack, char separator)
{
    const struct stack_frame *place = NULL;

    for (const struct stack_frame *frame = stack->frames; frame < stack->frames + stack->count;
         frame++) {
        if (is_plumbing(frame))
            continue;
        if (!place || (!place->source && frame->source && place->module && frame->module &&
                       strcmp(place->module, frame->module) == 0))
            place = frame;
    }
    if (stack->count > 0)
        wording_add_frame(out, place ?: stack->frames, false);
    buffer_add_char(out, separator);
    if (place && place->source) {
        wording_add_name(out, basename(place->source));
        buffer_add_format(out, ":%u", place->line);
    }
}
