/* Errors as values. A function that can fail returns NULL or an error, which the caller owns. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include "base/base.h"

struct error {
    char *message; /* one line for the user: the thing, the cause, and the way out if any */
    bool has_suggestion;
    bool needs_help; /* the user should be told how to get it */
};

struct error *error_new(const char *format, ...) PRINTF_LIKE(1) MUST_CHECK
    __attribute__((returns_nonnull));

/* The message is followed by a colon and the text of errno. */
#define error_from_errno(format, ...) error_new(format ": %m", ##__VA_ARGS__)

/* Says what failed, before a colon and the cause, and returns the error. */
struct error *error_prefix(struct error *cause, const char *format, ...) PRINTF_LIKE(2) MUST_CHECK;

/* Adds a way out, after a semicolon, and returns the error. */
struct error *error_suggest(struct error *error, const char *format, ...) PRINTF_LIKE(2) MUST_CHECK;

/* Accepts NULL. */
void error_free(struct error *error);

#endif
