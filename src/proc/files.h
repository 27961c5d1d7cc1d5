/* Reads the files of /proc, by path. */
#ifndef PROC_FILES_H
#define PROC_FILES_H

#include "base/buffer.h"
#include "base/vector.h"

typedef VECTOR(pid_t) pid_list;

/* These append to the buffer. */
bool file_read(const char *path, struct buffer *out);
bool file_read_link(const char *path, struct buffer *out);

/* The numbers among the names in a directory. The caller frees them. */
pid_list file_numbered_entries(const char *directory);

/* What follows "KEY:" on any line but the first, or "" if there is no such line. */
const char *file_field(const char *text, const char *key);

/* Of a line that has several, as for each pid namespace or each kind of user id. */
uint64_t file_last_number(const char *text, const char *key);

static inline uint64_t file_number(const char *text, const char *key, int radix)
{
    return strtoull(file_field(text, key), NULL, radix);
}

#endif
