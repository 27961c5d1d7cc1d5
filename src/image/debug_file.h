/* Finds the file that holds what was stripped from another. */
#ifndef IMAGE_DEBUG_FILE_H
#define IMAGE_DEBUG_FILE_H

#include "base/base.h"

/* fd is an ELF file that the thread has mapped from path. Looks by build id and by debug link,
 * inside the thread's root and then in ours, and returns only a file that matches; or else -1. */
int debug_file_open(pid_t tid, int fd, const char *path);

#endif
