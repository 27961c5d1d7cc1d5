#include "base/base.h"

#include "base/exhaustion.h"

#include <stdarg.h>
#include <string.h>

void *xcalloc(size_t count, size_t size)
{
    void *memory;

    while (!(memory = calloc(MAX(count, 1), size)))
        exhaustion_meet();
    return memory;
}

void *xreallocarray(void *old, size_t count, size_t size)
{
    void *memory;

    while (!(memory = reallocarray(old, MAX(count, 1), size)))
        exhaustion_meet();
    return memory;
}

char *xstrdup(const char *text)
{
    size_t size = strlen(text) + 1;

    return memcpy(xreallocarray(NULL, size, 1), text, size);
}

char *xasprintf(const char *format, ...)
{
    for (;; exhaustion_meet()) {
        va_list args;
        char *text;

        va_start(args, format);
        int length = vasprintf(&text, format, args);
        va_end(args);
        if (length >= 0)
            return text;
    }
}

void clear_memory(void *memory, size_t size)
{
    memset(memory, 0, size);
}
