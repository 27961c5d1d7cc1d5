/* Finds the file that holds what was stripped from another. */
#ifndef IMAGE_DEBUG_FILE_H
#define IMAGE_DEBUG_FILE_H

#include "base/buffer.h"

#include <gelf.h>

#define DEBUG_DIRECTORY "/usr/lib/debug"

/* Of a file's DWARF once it is decompressed, and of a file that is known only by its checksum. */
#define MAX_DEBUG_SIZE (UINT64_C(4) << 30)

/* Where to look, in this order. */
enum debug_root {
    DEBUG_ROOT_ITS_OWN, /* the thread's; ours for a core, whose tid is 0 */
    DEBUG_ROOT_OURS,    /* only under DEBUG_DIRECTORY, since the program has chosen the path */
    DEBUG_ROOTS,
};

/* A regular file, opened for reading; or -1. */
int debug_file_open_in(enum debug_root root, pid_t tid, const char *path);

/* In hex, from the segments alone, so the first page of a file is enough. */
void elf_read_build_id(Elf *elf, struct buffer *out);

/* fd is an ELF file that the thread has mapped from path. Looks by build id and by debug link,
 * and returns only a file that matches; or else -1. */
int debug_file_open(pid_t tid, int fd, const char *path);

#endif
