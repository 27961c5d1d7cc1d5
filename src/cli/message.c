#include "cli/message.h"

#include "base/buffer.h"

#include <errno.h>

/* C1 controls are two bytes in UTF-8. */
static size_t control_length(const unsigned char *text)
{
    if (text[0] < ' ' || text[0] == 0x7f)
        return 1;
    return text[0] == 0xc2 && text[1] >= 0x80 && text[1] < 0xa0 ? 2 : 0;
}

char *message_line(const char *text)
{
    struct buffer line = {0};
    size_t to_escape = 0;

    buffer_add_format(&line, "%s: ", program_invocation_name);
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        to_escape = to_escape > 1 ? to_escape - 1 : control_length(c);
        if (to_escape > 0)
            buffer_add_format(&line, "\\%03o", *c);
        else
            buffer_add_char(&line, (char)*c);
    }
    buffer_add_char(&line, '\n');
    return buffer_text(&line);
}

void message(const char *format, ...)
{
    auto_buffer struct buffer text = {0};
    va_list args;

    va_start(args, format);
    buffer_add_vformat(&text, format, args);
    va_end(args);

    auto_free char *line = message_line(buffer_text(&text));
    fputs(line, stderr);
}

bool report_error(struct error *error)
{
    if (!error)
        return false;
    message("%s", error->message);
    if (error->needs_help)
        fprintf(stderr, "Try '%s -h' for more information.\n", program_invocation_name);
    error_free(error);
    return true;
}
