/* Finds the file that holds what was stripped from another. */
#ifndef IMAGE_DEBUG_FILE_H
#define IMAGE_DEBUG_FILE_H

#include "base/buffer.h"

#include <gelf.h>

/* In hex, from the segments alone, so the first page of a file is enough. */
void elf_read_build_id(Elf *elf, struct buffer *out);

/* fd is an ELF file that the thread has mapped from path. Looks by build id and by debug link,
 * inside the thread's root and then in ours, and returns only a file that matches; or else -1. */
int debug_file_open(pid_t tid, int fd, const char *path);

#endif
