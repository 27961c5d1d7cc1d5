#include "report/wording.h"

#include "desc/lookup.h"
#include "output/quote.h"

#include <arpa/inet.h>
#include <inttypes.h>
#include <sys/un.h>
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

static bool format_unix_address(struct buffer *out, const struct socket_address *address)
{
    const size_t start = offsetof(struct sockaddr_un, sun_path);
    const char *path = (const char *)&address->storage + start;

    if (address->length <= start)
        return false;

    size_t length = MIN(address->length, sizeof address->storage) - start;
    if (*path)
        length = strnlen(path, length);
    for (size_t i = 0; i < length; i++)
        buffer_add_char(out, path[i] ? path[i] : '@');
    return true;
}

bool socket_address_format_host(struct buffer *out, const struct socket_address *address)
{
    const struct sockaddr_in *v4 = (const struct sockaddr_in *)&address->storage;
    const struct sockaddr_in6 *v6 = (const struct sockaddr_in6 *)&address->storage;
    char host[INET6_ADDRSTRLEN];

    switch (address->length > 0 ? address->storage.ss_family : AF_UNSPEC) {
    case AF_INET:
        buffer_add(out, inet_ntop(AF_INET, &v4->sin_addr, host, sizeof host));
        return true;
    case AF_INET6:
        buffer_add(out, inet_ntop(AF_INET6, &v6->sin6_addr, host, sizeof host));
        return true;
    case AF_UNIX:
        return format_unix_address(out, address);
    default:
        return false;
    }
}

static bool is_of_family(const struct socket_address *address, int family)
{
    return address->length > 0 && address->storage.ss_family == family;
}

/* Both families have it in the same place. */
unsigned socket_address_port(const struct socket_address *address)
{
    return is_of_family(address, AF_INET) || is_of_family(address, AF_INET6)
               ? ntohs(((const struct sockaddr_in *)&address->storage)->sin_port)
               : 0;
}

bool socket_address_format(struct buffer *out, const struct socket_address *address)
{
    bool has_brackets = is_of_family(address, AF_INET6);

    buffer_add(out, has_brackets ? "[" : "");
    if (!socket_address_format_host(out, address))
        return false;
    if (!is_of_family(address, AF_UNIX))
        buffer_add_format(out, "%s:%u", has_brackets ? "]" : "", socket_address_port(address));
    return true;
}

void open_file_format(struct buffer *out, const struct open_file *file)
{
    auto_buffer struct buffer address = {0};

    if (!file->socket) {
        buffer_add(out, file->name);
        return;
    }
    buffer_add(out, file->socket->protocol_name);
    if (socket_address_format(&address, &file->socket->peer))
        buffer_add_format(out, " to %s", buffer_text(&address));
    else if (socket_address_format(&address, &file->socket->local))
        buffer_add_format(out, " on %s", buffer_text(&address));
    else
        buffer_add(out, " socket");
}

static const char *last_name(const char *path)
{
    const char *slash = strrchr(path, '/');

    return slash ? slash + 1 : path;
}

bool frame_is_in_runtime(const struct stack_frame *frame)
{
    static const char *const libraries[] = {"libc.so", "libc-2", "libpthread", "ld-", "[vdso]"};

    for (size_t i = 0; i < COUNT_OF(libraries) && frame->module; i++)
        if (strncmp(last_name(frame->module), libraries[i], strlen(libraries[i])) == 0)
            return true;
    return false;
}

void wording_add_frame(struct buffer *out, const struct stack_frame *frame, bool with_line)
{
    if (frame->function) {
        wording_add_name(out, frame->function);
    } else if (frame->module) {
        wording_add_name(out, last_name(frame->module));
        buffer_add_format(out, "+%#" PRIx64, frame->offset);
    } else {
        buffer_add_format(out, "%#" PRIx64, frame->pc);
    }
    if (frame->source && with_line) {
        buffer_add_char(out, ' ');
        wording_add_name(out, last_name(frame->source));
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

static size_t size_of_text(const char *text)
{
    return text ? strlen(text) + 1 : 0;
}

static const char *place_text(char **room, const char *text)
{
    const char *copy = text ? memcpy(*room, text, size_of_text(text)) : NULL;

    *room += size_of_text(text);
    return copy;
}

struct stack *stack_copy(const struct stack *stack)
{
    if (!stack)
        return NULL;

    size_t size = sizeof *stack + stack->count * sizeof *stack->frames, texts = 0;
    for (const struct stack_frame *at = stack->frames; at < stack->frames + stack->count; at++)
        texts += size_of_text(at->module) + size_of_text(at->function) + size_of_text(at->source);

    struct stack *copy = memcpy(xcalloc(1, size + texts), stack, size);
    char *room = (char *)copy + size;
    for (struct stack_frame *at = copy->frames; at < copy->frames + copy->count; at++) {
        at->module = place_text(&room, at->module);
        at->function = place_text(&room, at->function);
        at->source = place_text(&room, at->source);
    }
    return copy;
}

void json_begin_object(struct buffer *out, const char *type)
{
    buffer_add_char(out, '{');
    json_add_text_member(out, "type", type);
}

void json_add_bool_member(struct buffer *out, const char *key, bool value)
{
    json_add_key(out, key);
    buffer_add(out, value ? "true" : "false");
}

void json_add_time_member(struct buffer *out, const char *key, nanoseconds moment)
{
    json_add_key(out, key);
    json_add_time(out, clock_to_wall(moment));
}

void json_end_object(struct json_writer *writer, struct buffer *out)
{
    json_add_side_tables(writer, out);
    buffer_add(out, "}\n");
}

void json_add_command_member(struct json_writer *writer, struct buffer *out, const char *key,
                             const struct buffer *arguments)
{
    struct value *list = value_new(&writer->scratch, VALUE_ARRAY);

    for (size_t at = 0, length; at < arguments->length; at += length + 1) {
        length = strlen(arguments->bytes + at);
        value_add(list, NULL, value_bytes(&writer->scratch, arguments->bytes + at, length));
    }
    json_add_value_member(writer, out, key, list);
}

void json_add_known_member(struct buffer *out, const char *key, int64_t number, bool is_known)
{
    if (is_known)
        json_add_number_member(out, key, number);
    else
        json_add_text_member(out, key, NULL);
}

void json_add_outcome_members(struct json_writer *writer, struct buffer *out, bool has_exited,
                              int wait_status)
{
    json_add_bool_member(out, "running", !has_exited);
    if (has_exited) {
        json_add_exit_members(writer, out, wait_status);
        return;
    }
    json_add_text_member(out, "code", NULL);
    json_add_text_member(out, "signal", NULL);
    json_add_bool_member(out, "core_dumped", false);
}
