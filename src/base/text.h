/* Questions about strings. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include "base/base.h"

#include <string.h>

static inline bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* The words have spaces between them. */
bool is_one_of(const char *word, const char *words);

/* The length of the UTF-8 sequence at bytes, or 0 if it is not one (RFC 3629, section 4). */
size_t utf8_sequence_length(const unsigned char *bytes, size_t available);

static inline const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

#endif
