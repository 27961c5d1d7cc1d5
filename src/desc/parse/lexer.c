/* Turns text into tokens, and gives the parser its ways of consuming them. */
#include "desc/parse/parser.h"

#include "base/buffer.h"
#include "base/text.h"

#include <ctype.h>
#include <errno.h>

void parser_fail(struct parser *parser, struct token at, const char *format, ...)
{
    struct buffer message = {0};
    va_list args;

    va_start(args, format);
    buffer_add_vformat(&message, format, args);
    va_end(args);
    if (parser->file.line > 0)
        at = (struct token){.line = parser->file.line, .column = parser->file.column};
    parser->error =
        error_new("%s:%u:%u: %s", parser->file.name, at.line, at.column, buffer_text(&message));
    buffer_free(&message);
    longjmp(parser->on_error, 1);
}

static void skip_blanks(struct parser *parser)
{
    for (;; parser->cursor++) {
        if (*parser->cursor == '#')
            parser->cursor += strcspn(parser->cursor, "\n");
        if (*parser->cursor == '\n') {
            parser->line++;
            parser->line_start = parser->cursor + 1;
        } else if (!isspace((unsigned char)*parser->cursor)) {
            return;
        }
    }
}

static size_t word_length(const char *text)
{
    size_t length = 0;

    while (isalnum((unsigned char)text[length]) || text[length] == '_')
        length++;
    return length;
}

static size_t symbol_length(const char *text)
{
    static const char *const compound[] = {
        "...", "->", "=>", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||"};

    for (size_t i = 0; i < COUNT_OF(compound); i++)
        if (starts_with(text, compound[i]))
            return strlen(compound[i]);
    return strchr("()[]{}<>,:=+-*/%&|^~!?@.", *text) ? 1 : 0;
}

static const char *take(struct parser *parser, size_t length)
{
    parser->cursor += length;
    return arena_copy(&parser->schema->arena, parser->cursor - length, length);
}

static void scan_number(struct parser *parser, struct token *token)
{
    char *end;

    token->kind = TOKEN_NUMBER;
    token->text = take(parser, word_length(parser->cursor));
    errno = 0;
    token->number = strtoull(token->text, &end, 0);
    if (errno != 0 || *end != '\0')
        parser_fail(parser, *token, "'%s' is not a 64-bit number", token->text);
}

/* Either kind of quote, so that a template can contain the other. */
static void scan_string(struct parser *parser, struct token *token)
{
    const char ends[] = {*parser->cursor++, '\n', '\0'};

    token->kind = TOKEN_STRING;
    token->text = take(parser, strcspn(parser->cursor, ends));
    if (*parser->cursor != ends[0])
        parser_fail(parser, *token, "this string has no closing quote");
    for (const char *c = token->text; *c; c++)
        if (*c < ' ' || *c > '~')
            parser_fail(parser, *token, "a string must be printable ASCII");
    parser->cursor++;
}

static struct token scan(struct parser *parser)
{
    skip_blanks(parser);

    struct token token = {.kind = TOKEN_END,
                          .text = "end of file",
                          .line = parser->line,
                          .column = (unsigned)(parser->cursor - parser->line_start) + 1};
    unsigned char first = (unsigned char)*parser->cursor;

    if (first == '\0')
        return token;
    if (isdigit(first)) {
        scan_number(parser, &token);
    } else if (first == '"' || first == '\'') {
        scan_string(parser, &token);
    } else if (word_length(parser->cursor) > 0) {
        token.kind = TOKEN_WORD;
        token.text = take(parser, word_length(parser->cursor));
    } else if (symbol_length(parser->cursor) > 0) {
        token.kind = TOKEN_SYMBOL;
        token.text = take(parser, symbol_length(parser->cursor));
    } else {
        parser_fail(parser, token, "unexpected byte 0x%02x", first);
    }
    return token;
}

struct token parser_advance(struct parser *parser)
{
    struct token consumed = parser->token;

    parser_spend(parser, 1);
    parser->token = scan(parser);
    return consumed;
}

struct token parser_peek_second(struct parser *parser)
{
    const char *cursor = parser->cursor, *line_start = parser->line_start;
    unsigned line = parser->line;
    struct token second = scan(parser);

    parser->cursor = cursor;
    parser->line_start = line_start;
    parser->line = line;
    return second;
}

bool token_is(struct token token, const char *text)
{
    return (token.kind == TOKEN_WORD || token.kind == TOKEN_SYMBOL) &&
           strcmp(token.text, text) == 0;
}

bool parser_accept(struct parser *parser, const char *text)
{
    if (!token_is(parser->token, text))
        return false;
    parser_advance(parser);
    return true;
}

bool parser_accept_keyword(struct parser *parser, const char *word)
{
    return token_is(parser->token, word) && !token_is(parser_peek_second(parser), ":") &&
           parser_accept(parser, word);
}

void parser_expect(struct parser *parser, const char *text)
{
    if (!parser_accept(parser, text))
        parser_fail(parser, parser->token, "expected '%s', found '%s'", text, parser->token.text);
}

struct token parser_expect_kind(struct parser *parser, enum token_kind kind, const char *what)
{
    if (parser->token.kind != kind)
        parser_fail(parser, parser->token, "expected %s, found '%s'", what, parser->token.text);
    return parser_advance(parser);
}

struct token parser_expect_name(struct parser *parser)
{
    return parser_expect_kind(parser, TOKEN_WORD, "a name");
}

bool parser_list_continues(struct parser *parser, const char *closing)
{
    parser_accept(parser, ",");
    return !parser_accept(parser, closing);
}

void parser_enter(struct parser *parser)
{
    if (++parser->depth > MAX_NESTING)
        parser_fail(parser, parser->token, "nested more than %d deep", MAX_NESTING);
}

void parser_leave(struct parser *parser)
{
    parser->depth--;
}

void *parser_grow(struct parser *parser, const void *items, size_t count, size_t item_size)
{
    parser_spend(parser, 1);

    /* The capacity is the next power of two. */
    if (count & (count - 1))
        return (void *)items;
    void *grown = arena_zalloc(&parser->schema->arena, MAX(2 * count, 1) * item_size);
    return count > 0 ? memcpy(grown, items, count * item_size) : grown;
}
