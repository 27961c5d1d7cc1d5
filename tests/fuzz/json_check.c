/* A strict reader of JSON that keeps nothing. It shares no code with the writers that it judges. */
#include "base/vector.h"
#include "fuzz.h"

#include <ctype.h>
#include <locale.h>
#include <wchar.h>

struct reader {
    const char *next;          /* in a text that ends with a NUL */
    VECTOR(struct input) keys; /* of the objects that are open */
};

static bool read_value(struct reader *reader);

static bool skip(struct reader *reader, const char *text)
{
    for (const char *at = reader->next; *text == '\0' || *at == *text; at++, text++)
        if (*text == '\0') {
            reader->next = at;
            return true;
        }
    return false;
}

static bool skip_digits(struct reader *reader)
{
    const char *start = reader->next;

    while (isdigit((unsigned char)*reader->next))
        reader->next++;
    return reader->next > start;
}

static bool read_number(struct reader *reader)
{
    skip(reader, "-");
    if (!(skip(reader, "0") || skip_digits(reader)) || (skip(reader, ".") && !skip_digits(reader)))
        return false;
    if (!skip(reader, "e") && !skip(reader, "E"))
        return true;
    if (!skip(reader, "+"))
        skip(reader, "-");
    return skip_digits(reader);
}

static bool read_escape(struct reader *reader)
{
    if (!skip(reader, "u"))
        return *reader->next && strchr("\"\\/bfnrt", *reader->next++);
    for (int i = 0; i < 4; i++)
        if (!isxdigit((unsigned char)*reader->next++))
            return false;
    return true;
}

static bool read_wide_character(struct reader *reader)
{
    static locale_t utf8;
    wchar_t character = 0;

    utf8 = utf8 ?: newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);

    locale_t former = uselocale(utf8);
    int length = (int)mbrtowc(&character, reader->next, strnlen(reader->next, 4), &(mbstate_t){0});
    uselocale(former);
    reader->next += MAX(length, 0);
    return length > 0 && character <= 0x10ffff;
}

static bool read_string(struct reader *reader)
{
    bool is_valid = skip(reader, "\"");

    while (is_valid && !skip(reader, "\""))
        is_valid = skip(reader, "\\")     ? read_escape(reader)
                   : *reader->next & 0x80 ? read_wide_character(reader)
                                          : *reader->next++ >= ' ';
    return is_valid;
}

static int compare_keys(const void *left, const void *right)
{
    const struct input *a = left, *b = right;

    return COMPARE(a->size, b->size) ?: memcmp(a->bytes, b->bytes, a->size);
}

/* Takes the keys from first onwards off the list. */
static bool are_distinct(struct reader *reader, size_t first)
{
    struct input *keys = reader->keys.items + first;
    size_t count = reader->keys.count - first;

    reader->keys.count = first;
    qsort(keys, count, sizeof *keys, compare_keys);
    for (size_t i = 1; i < count; i++)
        if (compare_keys(&keys[i - 1], &keys[i]) == 0) {
            reader->next = (const char *)keys[i].bytes;
            return false;
        }
    return true;
}

static bool read_members(struct reader *reader)
{
    size_t first = reader->keys.count;

    do {
        const char *key = reader->next;
        if (!read_string(reader))
            return false;
        vector_push(&reader->keys,
                    (struct input){(const uint8_t *)key, (size_t)(reader->next - key)});
        if (!skip(reader, ":") || !read_value(reader))
            return false;
    } while (skip(reader, ","));
    return skip(reader, "}") && are_distinct(reader, first);
}

static bool read_elements(struct reader *reader)
{
    do
        if (!read_value(reader))
            return false;
    while (skip(reader, ","));
    return skip(reader, "]");
}

static bool read_value(struct reader *reader)
{
    if (skip(reader, "{"))
        return skip(reader, "}") || read_members(reader);
    if (skip(reader, "["))
        return skip(reader, "]") || read_elements(reader);
    if (*reader->next == '"')
        return read_string(reader);
    return skip(reader, "true") || skip(reader, "false") || skip(reader, "null") ||
           read_number(reader);
}

void check_json_lines(const struct buffer *text)
{
    check_text(text);

    auto_free char *copy = xasprintf("%.*s", (int)text->length, text->bytes ?: "");
    struct reader reader = {copy};
    while (*reader.next)
        if (*reader.next != '{' || !read_value(&reader) || !skip(&reader, "\n"))
            fail(xasprintf("bad JSON, or a repeated key, at `%.40s`", reader.next), text);
    vector_free(&reader.keys);
}
