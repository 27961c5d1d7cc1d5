/* The parts of the parser of ltrace.conf, to each other. An item never spans lines. An error ends
 * the parse by a jump, so whatever a part allocates belongs to the config. */
#ifndef PROTOTYPE_LTRACE_READER_H
#define PROTOTYPE_LTRACE_READER_H

#include "prototype/ltrace/config.h"

#include <setjmp.h>

struct reader {
    struct ltrace_config *config;
    const char *path;
    const char *cursor, *line_start; /* the cursor is never at a blank */
    unsigned line, depth, import_depth;
    struct error *error;
    jmp_buf on_error;
};

/* reader.c */

_Noreturn void reader_fail(struct reader *reader, const char *at, const char *format, ...)
    PRINTF_LIKE(3);
_Noreturn void reader_fail_expecting(struct reader *reader, const char *what);
void reader_advance(struct reader *reader, size_t length);
bool reader_accept(struct reader *reader, char symbol);
bool reader_accept_word(struct reader *reader, const char *word);
void reader_expect(struct reader *reader, char symbol);
const char *reader_expect_word(struct reader *reader, const char *what);
uint64_t reader_expect_number(struct reader *reader);

/* A word such as arg2. */
bool reader_accept_numbered(struct reader *reader, const char *prefix, uint64_t *number);

/* lens.c */

const struct lens *read_lens(struct reader *reader);

/* (lens, lens ...) */
const struct lens_item *read_lens_list(struct reader *reader, bool are_parameters);

#endif
