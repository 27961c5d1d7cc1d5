/* The parser's parts, to each other. An error ends the parse by a jump, so whatever a part
 * allocates belongs to the schema. */
#ifndef DESC_PARSE_PARSER_H
#define DESC_PARSE_PARSER_H

#include "desc/parse/schema.h"

#include <setjmp.h>

enum { MAX_NESTING = 100 };

enum token_kind { TOKEN_END, TOKEN_WORD, TOKEN_NUMBER, TOKEN_STRING, TOKEN_SYMBOL };

struct token {
    enum token_kind kind;
    const char *text; /* a string's is without its quotes */
    uint64_t number;
    unsigned line, column;
};

/* A use of a member's name, which waits until the whole list has been laid out. */
struct reference {
    struct token *path; /* a.b.c */
    size_t path_length;
    bool dereference;
    struct expr *expr;
    struct reference *next;
};

struct member_list {
    struct member *items;
    uint32_t count;
    uint32_t size, alignment;
    uint32_t float_count; /* of arguments */
};

/* The labels of one branch. None stands for `default`. */
struct branch_values {
    uint64_t *items;
    uint32_t count;
    struct token at;
};

/* A multiplexer, to which later declarations may add cases. */
struct open_switch {
    struct signature *signature;
    struct member_list visible; /* the arguments before the switch */
};

struct parser {
    struct schema *schema;
    struct source_file file;
    const char *cursor, *line_start;
    unsigned line, depth;
    struct token token; /* the next one */
    const char *parameters[MAX_PARAMETERS];
    unsigned parameter_count;
    bool is_in_reads; /* which only capture plans evaluate */
    struct reference *references;
    struct error *error;
    jmp_buf on_error;
};

/* lexer.c */
_Noreturn void parser_fail(struct parser *parser, struct token at, const char *format, ...)
    PRINTF_LIKE(3);
struct token parser_advance(struct parser *parser);
struct token parser_peek_second(struct parser *parser);
bool token_is(struct token token, const char *text);
bool parser_accept(struct parser *parser, const char *text);
bool parser_accept_keyword(struct parser *parser, const char *word); /* unless it names a member */
void parser_expect(struct parser *parser, const char *text);
struct token parser_expect_kind(struct parser *parser, enum token_kind kind, const char *what);
struct token parser_expect_name(struct parser *parser);

/* Whether a list goes on. Skips a comma, and consumes the closing symbol. */
bool parser_list_continues(struct parser *parser, const char *closing);

/* Bounds recursion: each enter needs a leave. */
void parser_enter(struct parser *parser);
void parser_leave(struct parser *parser);

/* Room for one more item in an array that lives in the arena and was only ever grown this way. */
void *parser_grow(struct parser *parser, const void *items, size_t count, size_t item_size);

#define PARSER_NEW(parser, type) ARENA_NEW(&(parser)->schema->arena, type)
#define PARSER_APPEND(parser, items, count, ...)                                          \
    do {                                                                                  \
        __auto_type item_ = (__VA_ARGS__);                                                \
        typeof(item_) *grown_ = parser_grow(parser, items, count, sizeof(typeof(item_))); \
        grown_[(count)++] = item_;                                                        \
        (items) = grown_;                                                                 \
    } while (0)

/* abi.c */
void parse_abi(struct parser *parser);
void parse_numbers(struct parser *parser);
void parse_subcalls(struct parser *parser);
bool parser_at_abi_name(const struct parser *parser);

/* Consumes any `on ABI` prefix, and says whether what follows applies. */
bool parse_abi_condition(struct parser *parser);

/* expr.c */
const struct expr *parse_expr(struct parser *parser);
struct expr *expr_number(struct parser *parser, exact_int number);

/* A constant expression, and any other values that it has on other ABIs. */
exact_int parse_constant(struct parser *parser);
void resolve_references(struct parser *parser, const struct member_list *members);

/* type.c */
void declare_primitive_types(struct parser *parser);
struct type *type_copy(struct parser *parser, const struct type *type);
const struct type *type_underlying(const struct type *type);
const struct type *parse_type(struct parser *parser);
const struct type *parse_type_traits(struct parser *parser, const struct type *type);

struct branch_values parse_branch_values(struct parser *parser);

/* Adds the branch for each of the values, keeping the branches sorted. */
void add_branches(struct parser *parser, const struct branch **branches, uint32_t *count,
                  struct branch_values values, struct branch branch);

/* members.c */
bool parse_member(struct parser *parser, struct member *member);
void check_users_members(struct parser *parser, struct token at, const struct member_list *members);
void parse_order(struct parser *parser, struct member_list *members);
void parse_fields(struct parser *parser, struct type *type);

/* constants.c */
void define_constant(struct parser *parser, struct token name, exact_int value);
void parse_constants(struct parser *parser, struct type *type);

/* calls.c */
void parse_syscall(struct parser *parser);
void parse_case(struct parser *parser);
void parse_library(struct parser *parser);
void parse_free_function(struct parser *parser);

/* public.c */
void parse_public(struct parser *parser);

/* limits.c. A built-in file has none. */
void parser_spend(struct parser *parser, size_t steps);
void limit_type(struct parser *parser, struct token at, const struct type *type);
void limit_signature(struct parser *parser, struct token at, const struct signature *signature);

/* shape.c */
bool type_shape_varies(const struct type *type);
void mark_varying_arguments(const struct signature *signature);

#endif
