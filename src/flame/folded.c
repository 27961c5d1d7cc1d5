/* Folded stacks: `main;request;parse 42`. */
#include "flame/amounts.h"
#include "flame/formats.h"

#include <ctype.h>

/* The format has no way to quote its separator. */
#define SEMICOLON "\\x3b"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum { MAX_LINE_LENGTH = 16 << 20, SUFFIX_LENGTH = sizeof "_[k]" - 1 };

/* So that the ratio of any two totals is finite. */
#define MIN_COUNT 0x1p-64
#define MAX_COUNT 0x1p64

/* Those that flamegraph.pl knows. */
static const char *const suffixes[FRAME_KINDS] = {
    [FRAME_KERNEL] = "_[k]", [FRAME_JIT] = "_[j]", [FRAME_WAIT] = "_[w]"};

/* Writing. */

static void add_frame(struct buffer *line, const struct flame_frame *frame)
{
    for (const char *at = frame->name; *at; at++)
        if (*at == ';')
            buffer_add(line, SEMICOLON);
        else
            buffer_add_char(line, *at);
    buffer_add(line, suffixes[frame->kind] ?: "");
}

void flame_write_folded(const struct flame_graph *graph, struct buffer *out)
{
    auto_free size_t *lengths = xcalloc(graph->nodes.count, sizeof *lengths); /* by depth */
    auto_buffer struct buffer stack = {0};

    for (size_t i = 1; i < graph->nodes.count; i++) {
        const struct flame_node *node = graph->nodes.items[i];

        stack.length = lengths[node->depth - 1];
        buffer_add(&stack, node->depth > 1 ? ";" : "");
        add_frame(&stack, node->frame);
        lengths[node->depth] = stack.length;
        if (node->self.now == 0 && node->self.before == 0)
            continue;
        buffer_add_bytes(out, stack.bytes, stack.length);
        if (graph->is_comparison) {
            buffer_add_char(out, ' ');
            amount_add_exact(out, node->self.before);
        }
        buffer_add_char(out, ' ');
        amount_add_exact(out, node->self.now);
        buffer_add_char(out, '\n');
    }
}

/* Reading. */

struct reader {
    struct flame_graph *graph;
    bool is_before;
    size_t stacks;
};

static void restore_semicolons(char *name)
{
    char *from = strstr(name, SEMICOLON), *to = from;

    if (!from)
        return;
    while (*from) {
        bool is_escape = strncmp(from, SEMICOLON, strlen(SEMICOLON)) == 0;
        *to++ = (char)(is_escape ? ';' : *from);
        from += is_escape ? strlen(SEMICOLON) : 1;
    }
    *to = '\0';
}

static enum frame_kind take_suffix(char *name)
{
    size_t length = strlen(name);

    if (length <= SUFFIX_LENGTH || name[length - 1] != ']')
        return FRAME_USER;

    char *suffix = name + length - SUFFIX_LENGTH;
    for (enum frame_kind kind = 0; kind < FRAME_KINDS; kind++)
        if (suffixes[kind] && strcmp(suffix, suffixes[kind]) == 0) {
            *suffix = '\0';
            return kind;
        }
    return FRAME_USER;
}

static struct flame_node *find_stack(struct flame_graph *graph, char *stack)
{
    struct flame_node *node = graph->root;

    for (char *name; (name = strsep(&stack, ";"));) {
        enum frame_kind kind = take_suffix(name);

        restore_semicolons(name);
        node = flame_child(graph, node, flame_frame(graph, kind, name, ""));
    }
    return node;
}

static char *skip_blanks_backwards(const char *start, char *end)
{
    while (end > start && isspace((unsigned char)end[-1]))
        end--;
    return end;
}

/* strtod alone would take "nan", "0x10" and "-1". */
static bool parse_count(const char *text, double *count)
{
    char *end;

    *count = strtod(text, &end);
    return isdigit((unsigned char)*text) && !strpbrk(text, "xX") && *end == '\0';
}

/* Returns what is wrong with the line, if anything. */
static const char *read_line(struct reader *reader, char *line)
{
    /* Files that were joined have a mark in the middle. */
    if (strncmp(line, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        line += strlen(BYTE_ORDER_MARK);
    line += strspn(line, " \t");

    char *last_word = skip_blanks_backwards(line, line + strlen(line));
    double count;

    *last_word = '\0';
    if (*line == '\0')
        return NULL;
    while (last_word > line && !isblank((unsigned char)last_word[-1]))
        last_word--;
    if (!parse_count(last_word, &count))
        return *line == '#' ? NULL : "it does not end with a count, as `main;parse 42` does";
    if (last_word == line)
        return "it has a count but no stack";
    if (count >= MAX_COUNT)
        return "its count is too large";
    if (count > 0 && count < MIN_COUNT)
        return "its count is too small";
    *skip_blanks_backwards(line, last_word) = '\0';

    struct weights *self = &find_stack(reader->graph, line)->self;
    reader->stacks++;
    *(reader->is_before ? &self->before : &self->now) += count;
    return flame_graph_is_full(reader->graph) ? "the distinct stacks up to here take over 512 MiB"
                                              : NULL;
}

/* A line ends with LF, CRLF or CR. It is cut short at a NUL or past the limit, and then includes
 * that byte. Fails at the end of the file. */
static bool next_line(FILE *file, struct buffer *line)
{
    int byte;

    line->length = 0;
    while ((byte = getc_unlocked(file)) != EOF && byte != '\n' && byte != '\r') {
        buffer_add_char(line, (char)byte);
        if (byte == '\0' || line->length > MAX_LINE_LENGTH)
            break;
    }
    if (byte == '\r' && (byte = getc_unlocked(file)) != '\n')
        ungetc(byte, file);
    return byte != EOF || line->length > 0;
}

struct error *flame_read_folded(struct flame_graph *graph, FILE *file, const char *name,
                                bool is_before)
{
    auto_buffer struct buffer line = {0};
    struct reader reader = {graph, is_before};

    for (size_t number = 1; next_line(file, &line); number++) {
        const char *fault = line.length > MAX_LINE_LENGTH ? "it is longer than 16 MiB"
                            : strlen(buffer_text(&line)) < line.length
                                ? "it has a NUL byte, so this is not text in UTF-8"
                                : read_line(&reader, buffer_text(&line));
        if (fault)
            return error_new("%s: line %zu: %s", name, number, fault);
    }
    if (ferror(file))
        return error_from_errno("cannot read %s", name);
    return reader.stacks > 0 ? NULL : error_new("%s has no stacks", name);
}
