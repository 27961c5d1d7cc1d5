/* Compiles the regular expressions that users give. */
#ifndef BASE_REGEX_H
#define BASE_REGEX_H

#include "base/error.h"

#include <regex.h>

/* An extended one, which only tells whether it matches. The error is just the cause. */
struct error *regex_compile(regex_t *regex, const char *text) MUST_CHECK;

#endif
