/* Lines for the user, on standard error. */
#ifndef CLI_MESSAGE_H
#define CLI_MESSAGE_H

#include "base/error.h"

/* The text with our name before it and a newline after, for the caller to free. Control
 * characters are escaped, since the text may be a program's. */
char *message_line(const char *text);

/* Prints such a line. */
void message(const char *format, ...) PRINTF_LIKE(1);

/* Prints and frees an error, if there is one. */
bool report_error(struct error *error);

#endif
