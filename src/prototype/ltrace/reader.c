/* Consumes the words and symbols of ltrace.conf. */
#include "prototype/ltrace/reader.h"

#include "base/buffer.h"
#include "base/text.h"

#include <ctype.h>
#include <errno.h>

enum { MAX_QUOTED = 40, MAX_SUFFIX_DIGITS = 9 };

void reader_fail(struct reader *reader, const char *at, const char *format, ...)
{
    struct buffer message = {0};
    va_list args;

    va_start(args, format);
    buffer_add_vformat(&message, format, args);
    va_end(args);
    reader->error = error_new("%s:%u:%td: %s", reader->path, reader->line,
                              at - reader->line_start + 1, buffer_text(&message));
    buffer_free(&message);
    longjmp(reader->on_error, 1);
}

static size_t word_length(const char *text)
{
    size_t length = 0;

    while (text[length] && (isalnum((unsigned char)text[length]) || strchr("_.$", text[length])))
        length++;
    return length;
}

void reader_fail_expecting(struct reader *reader, const char *what)
{
    const char *at = reader->cursor;
    size_t length = MIN(word_length(at), MAX_QUOTED);

    if (*at == '\n' || *at == '\0')
        reader_fail(reader, at, "expected %s, found the end of the line", what);
    if (*at < ' ' || *at > '~')
        reader_fail(reader, at, "expected %s, found byte 0x%02x", what, (unsigned char)*at);
    reader_fail(reader, at, "expected %s, found '%.*s'", what, (int)MAX(length, 1), at);
}

void reader_advance(struct reader *reader, size_t length)
{
    reader->cursor += length;
    reader->cursor += strspn(reader->cursor, " \t\f\v");
}

bool reader_accept(struct reader *reader, char symbol)
{
    if (*reader->cursor != symbol)
        return false;
    reader_advance(reader, 1);
    return true;
}

bool reader_accept_word(struct reader *reader, const char *word)
{
    size_t length = strlen(word);

    if (strncmp(reader->cursor, word, length) != 0 || word_length(reader->cursor) != length)
        return false;
    reader_advance(reader, length);
    return true;
}

void reader_expect(struct reader *reader, char symbol)
{
    if (!reader_accept(reader, symbol))
        reader_fail_expecting(reader, (char[]){'\'', symbol, '\'', '\0'});
}

const char *reader_expect_word(struct reader *reader, const char *what)
{
    size_t length = word_length(reader->cursor);
    const char *word = arena_copy(&reader->config->arena, reader->cursor, length);

    if (length == 0 || isdigit((unsigned char)*word))
        reader_fail_expecting(reader, what);
    reader_advance(reader, length);
    return word;
}

uint64_t reader_expect_number(struct reader *reader)
{
    bool negative = reader_accept(reader, '-');
    char *end;

    errno = 0;
    uint64_t number = strtoull(reader->cursor, &end, 0);
    if (!isdigit((unsigned char)*reader->cursor) || errno != 0 || word_length(end) > 0)
        reader_fail_expecting(reader, "a 64-bit number");
    reader_advance(reader, (size_t)(end - reader->cursor));
    return negative ? -number : number;
}

bool reader_accept_numbered(struct reader *reader, const char *prefix, uint64_t *number)
{
    if (!starts_with(reader->cursor, prefix))
        return false;

    const char *suffix = reader->cursor + strlen(prefix);
    size_t digits = strspn(suffix, "0123456789");
    if (digits == 0 || digits > MAX_SUFFIX_DIGITS || word_length(suffix) != digits)
        return false;
    *number = strtoull(suffix, NULL, 10);
    reader_advance(reader, strlen(prefix) + digits);
    return true;
}
