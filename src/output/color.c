#include "output/color.h"

void color_switch(struct buffer *out, enum color color)
{
    static const char *const escapes[] = {
        [COLOR_PLAIN] = "\033[0m",     [COLOR_CALL] = "\033[33m",    [COLOR_VALUE] = "\033[35m",
        [COLOR_CONSTANT] = "\033[34m", [COLOR_COMMENT] = "\033[36m", [COLOR_RESULT] = "\033[32m",
        [COLOR_ERROR] = "\033[31m",
    };

    buffer_add(out, escapes[color]);
}

size_t color_visible_length(const char *text, size_t length)
{
    size_t visible = 0;
    bool escaped = false;

    for (size_t i = 0; i < length; i++) {
        escaped |= text[i] == '\033';
        visible += !escaped;
        escaped &= text[i] != 'm';
    }
    return visible;
}
