/* What a thread's descriptors are open on. An fd may be AT_FDCWD. */
#ifndef PROC_DESCRIPTORS_H
#define PROC_DESCRIPTORS_H

#include "base/buffer.h"
#include "event/facts.h"

/* The descriptor's link in /proc, for the caller to free. */
char *descriptor_link(pid_t tid, int fd);

/* Appends the path, as that link has it. */
bool descriptor_path(pid_t tid, int fd, struct buffer *out);

/* For a path that ends in " (deleted)": whether that is more than the file's name. */
bool descriptor_is_unlinked(pid_t tid, int fd);

/* Fails for the kinds of file that have none. */
bool descriptor_details(pid_t tid, int fd, struct fd_details *details) MUST_CHECK;

#endif
