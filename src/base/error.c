#include "base/error.h"

#include "base/buffer.h"

struct error *error_new(const char *format, ...)
{
    struct buffer message = {0};
    va_list args;

    va_start(args, format);
    buffer_add_vformat(&message, format, args);
    va_end(args);

    struct error *error = NEW(struct error);
    error->message = buffer_text(&message);
    return error;
}

struct error *error_prefix(struct error *cause, const char *format, ...)
{
    struct buffer message = {0};
    va_list args;

    va_start(args, format);
    buffer_add_vformat(&message, format, args);
    va_end(args);
    buffer_add_format(&message, ": %s", cause->message);
    free(cause->message);
    cause->message = buffer_text(&message);
    return cause;
}

struct error *error_suggest(struct error *error, const char *format, ...)
{
    struct buffer message = {0};
    va_list args;

    buffer_add_format(&message, "%s; ", error->message);
    va_start(args, format);
    buffer_add_vformat(&message, format, args);
    va_end(args);
    free(error->message);
    error->message = buffer_text(&message);
    error->has_suggestion = true;
    return error;
}

void error_free(struct error *error)
{
    if (error)
        free(error->message);
    free(error);
}
