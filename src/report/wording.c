#include "report/wording.h"

#include "base/text.h"
#include "desc/lookup.h"
#include "output/quote.h"

#include <inttypes.h>
#include <sys/wait.h>

struct phrase phrase(const char *format, ...)
{
    struct phrase phrase;
    va_list args;

    va_start(args, format);
    vsnprintf(phrase.text, sizeof phrase.text, format, args);
    va_end(args);
    return phrase;
}

/* The amount is in the first of the units, and each is 1000 of the one before. */
static struct phrase scaled(double amount, const char *const *units)
{
    for (; amount >= 999.5 && units[1]; units++)
        amount /= 1000;
    return phrase("%.3g %s", amount, *units);
}

struct phrase phrase_duration(nanoseconds time)
{
    int64_t seconds = time / SECOND, minutes = seconds / 60, hours = minutes / 60;

    if (hours >= 48)
        return phrase("%" PRId64 "d %02dh", hours / 24, (int)(hours % 24));
    if (minutes >= 120)
        return phrase("%dh %02dm", (int)hours, (int)(minutes % 60));
    if (seconds >= 120)
        return phrase("%dm %02ds", (int)minutes, (int)(seconds % 60));
    return scaled((double)time, (const char *[]){"ns", "us", "ms", "s", NULL});
}

struct phrase phrase_bytes(uint64_t bytes)
{
    return scaled((double)bytes, (const char *[]){"B", "KB", "MB", "GB", "TB", "PB", "EB", NULL});
}

struct phrase phrase_time(nanoseconds moment)
{
    nanoseconds wall = clock_to_wall(moment);
    struct tm local = {0};

    localtime_r(&(time_t){wall / SECOND}, &local);
    return phrase("%02d:%02d:%02d.%03d", local.tm_hour, local.tm_min, local.tm_sec,
                  (int)(wall % SECOND / MILLISECOND));
}

struct phrase phrase_errno(int error)
{
    const char *name = errno_name((uint64_t)error);

    return name ? phrase("%s", name) : phrase("%d", error);
}

struct phrase phrase_signal(int signal)
{
    const char *name = signal_name((uint64_t)signal);

    return name ? phrase("%s", name) : phrase("%d", signal);
}

struct phrase phrase_outcome(bool has_exited, int wait_status)
{
    if (!has_exited)
        return phrase("running");
    return WIFEXITED(wait_status)
               ? phrase("exit %d", WEXITSTATUS(wait_status))
               : phrase("killed by %s", phrase_signal(WTERMSIG(wait_status)).text);
}

/* C1 controls; and the marks, separators, overrides and isolates among U+200B to U+2069. */
static bool is_invisible(const unsigned char *bytes)
{
    if (bytes[0] == 0xc2)
        return bytes[1] < 0xa0;
    if (bytes[0] != 0xe2)
        return false;
    if (bytes[1] == 0x80)
        return (bytes[2] >= 0x8b && bytes[2] <= 0x8f) || (bytes[2] >= 0xa8 && bytes[2] <= 0xae);
    return bytes[1] == 0x81 && bytes[2] >= 0xa6 && bytes[2] <= 0xa9;
}

void wording_add_bytes(struct buffer *out, const char *bytes, size_t length)
{
    for (size_t at = 0, size; at < length; at += MAX(size, 1)) {
        const unsigned char *next = (const unsigned char *)bytes + at;
        size = utf8_sequence_length(next, length - at);
        if (size > 1 ? !is_invisible(next) : *next == '"')
            buffer_add_bytes(out, next, size);
        else
            quote_bytes(out, bytes + at, MAX(size, 1), HEX_NEVER_FULL_OCTAL, "");
    }
}

void wording_add_name(struct buffer *out, const char *name)
{
    wording_add_bytes(out, name, strlen(name));
}

static void add_argument(struct buffer *out, const char *argument)
{
    auto_buffer struct buffer escaped = {0};

    wording_add_name(&escaped, argument);
    bool has_escapes = strchr(buffer_text(&escaped), '\\');
    if (*argument && !has_escapes && !strpbrk(argument, " \"'`$&|;<>()[]{}*?!#~")) {
        buffer_add(out, argument);
        return;
    }
    buffer_add(out, has_escapes ? "$'" : "'");
    for (const char *c = escaped.bytes; *c; c++) {
        if (*c == '\'')
            buffer_add(out, has_escapes ? "\\" : "'\\'");
        buffer_add_char(out, *c);
    }
    buffer_add_char(out, '\'');
}

void wording_add_command(struct buffer *out, const char *arguments, size_t length)
{
    for (size_t at = 0; at < length; at += strlen(arguments + at) + 1) {
        if (at > 0)
            buffer_add_char(out, ' ');
        add_argument(out, arguments + at);
    }
}
