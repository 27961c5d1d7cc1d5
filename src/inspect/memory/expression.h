/* Expressions for addresses, such as *(*(server+96)+0x700). A symbol stands for its address, and a
 * leading * reads the word at one. Numbers are decimal or, after 0x, hexadecimal. */
#ifndef INSPECT_MEMORY_EXPRESSION_H
#define INSPECT_MEMORY_EXPRESSION_H

#include "base/error.h"

struct expression_context {
    struct error *(*look_up)(struct expression_context *context, const char *symbol,
                             uint64_t *address);
    struct error *(*read)(struct expression_context *context, remote_addr address, uint64_t *word);
};

/* With no context, it only checks the syntax. */
struct error *expression_evaluate(const char *text, struct expression_context *context,
                                  uint64_t *value) MUST_CHECK;

#endif
