/* Writes values as strace does. */
#ifndef OUTPUT_TEXT_VALUE_H
#define OUTPUT_TEXT_VALUE_H

#include "decode/decode.h"
#include "output/color.h"
#include "output/quote.h"

struct text_style {
    enum hex_style hex;
    enum constant_style constants;
    bool argument_names;
    bool colored;
    bool nil; /* in place of NULL: nil for a pointer that would be followed, and 0 for an address */
};

void text_add_value(struct buffer *out, const struct text_style *style, const struct value *value);

/* How far the writing of an argument list has come. */
struct text_progress {
    size_t arguments; /* written whole */
    size_t bytes;     /* of the next */
    bool complete;
};

/* Continues an argument list. Before the call has returned, it stops at the first value that is
 * pending or late. */
void text_add_arguments(struct buffer *out, const struct text_style *style,
                        const struct value *arguments, bool returned,
                        struct text_progress *progress);

#endif
