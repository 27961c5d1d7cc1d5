/* Colors for a terminal, in strace's scheme. */
#ifndef OUTPUT_COLOR_H
#define OUTPUT_COLOR_H

#include "base/buffer.h"

enum color {
    COLOR_PLAIN,
    COLOR_CALL,
    COLOR_VALUE,
    COLOR_CONSTANT,
    COLOR_COMMENT,
    COLOR_RESULT,
    COLOR_ERROR
};

void color_switch(struct buffer *out, enum color color);

/* A program's own escapes are always quoted, so each that is in the text is ours. */
size_t color_visible_length(const char *text, size_t length);

#endif
