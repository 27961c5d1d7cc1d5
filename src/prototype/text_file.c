#include "prototype/text_file.h"

static bool begins_with(const struct buffer *text, const char *prefix)
{
    return text->length >= strlen(prefix) && memcmp(text->bytes, prefix, strlen(prefix)) == 0;
}

/* Without a mark, its first two ASCII characters give it away. */
static bool is_utf16(const struct buffer *text)
{
    const char *bytes = text->bytes;

    return begins_with(text, "\xff\xfe") || begins_with(text, "\xfe\xff") ||
           (text->length >= 4 && !bytes[0] != !bytes[1] && !bytes[0] == !bytes[2] &&
            !bytes[1] == !bytes[3]);
}

static void unify_line_ends(struct buffer *text)
{
    size_t kept = 0;

    for (size_t i = 0; i < text->length; i++) {
        if (text->bytes[i] != '\r')
            text->bytes[kept++] = text->bytes[i];
        else if (i + 1 == text->length || text->bytes[i + 1] != '\n')
            text->bytes[kept++] = '\n';
    }
    text->length = kept;
}

static struct error *refuse_nul(const char *path, const struct buffer *text)
{
    unsigned line = 1, column = 1;

    for (size_t i = 0; i < text->length; i++) {
        if (text->bytes[i] == '\0')
            return error_new("%s:%u:%u: a NUL byte, so this is not a text file", path, line,
                             column);
        line += text->bytes[i] == '\n';
        column = text->bytes[i] == '\n' ? 1 : column + 1;
    }
    return NULL;
}

struct error *text_file_read(const char *path, struct buffer *text)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    auto_fclose FILE *file = fopen(path, "re");

    while (file && !feof(file) && !ferror(file) && text->length <= MAX_TEXT_FILE_SIZE)
        text->length += fread(buffer_reserve(text, BUFSIZ), 1, BUFSIZ, file);
    if (!file || ferror(file))
        return error_from_errno("cannot read %s", path);
    if (is_utf16(text))
        return error_new("%s:1:1: this file is in UTF-16; save it as UTF-8", path);

    bool too_large = text->length > MAX_TEXT_FILE_SIZE;
    if (begins_with(text, byte_order_mark))
        buffer_cut(text, 0, strlen(byte_order_mark));
    unify_line_ends(text);

    struct error *error = refuse_nul(path, text);
    if (!error && too_large)
        return error_new("cannot read %s: it is larger than %d MiB", path,
                         MAX_TEXT_FILE_SIZE >> 20);
    return error;
}
