/* Writes events as ltrace's lines. */
#ifndef OUTPUT_LTRACE_H
#define OUTPUT_LTRACE_H

#include "output/text.h"

struct ltrace_options {
    bool callers;     /* caller->function( */
    bool all_threads; /* every line names its thread, even if that is the only one */

    /* As in image/demangle.h; NULL to show symbols as they are. */
    char *(*demangle)(const char *symbol, bool with_parameters);
};

/* Of the text options, it heeds the style, the layout, the times and the addresses. */
struct sink *ltrace_sink_new(struct logs *logs, const struct ltrace_options *options,
                             const struct text_options *text,
                             const struct decode_options *decoding);

/* The name of a function, or SYS_ and that of a syscall. */
void ltrace_add_name(struct buffer *out, const struct ltrace_options *options,
                     const struct call *call);

#endif
