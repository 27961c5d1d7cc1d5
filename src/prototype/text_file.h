/* Reads a file that a person wrote. */
#ifndef PROTOTYPE_TEXT_FILE_H
#define PROTOTYPE_TEXT_FILE_H

#include "base/buffer.h"
#include "base/error.h"

enum { MAX_TEXT_FILE_SIZE = 4 << 20 };

/* The text has no byte order mark and no NUL, and its lines end in \n. The file may be a pipe. */
struct error *text_file_read(const char *path, struct buffer *text) MUST_CHECK;

#endif
