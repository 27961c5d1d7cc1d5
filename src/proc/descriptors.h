/* What a thread's descriptors are open on. An fd may be AT_FDCWD or ROOT_DIRECTORY. */
#ifndef PROC_DESCRIPTORS_H
#define PROC_DESCRIPTORS_H

#include "base/buffer.h"
#include "event/facts.h"

#include <sys/stat.h>

/* The descriptor's link in /proc, for the caller to free. */
char *descriptor_link(pid_t tid, int fd);

/* Appends the path, as that link has it. */
bool descriptor_path(pid_t tid, int fd, struct buffer *out);

/* For a path that ends in " (deleted)": whether that is more than the file's name. */
bool descriptor_is_unlinked(pid_t tid, int fd);

/* Its type, size and identity. This never waits for a file system's server, which may be the
 * program itself. */
bool descriptor_status(pid_t tid, int fd, struct statx *status) MUST_CHECK;

/* The text of its fdinfo, which is put in the buffer; empty if there is none. */
char *descriptor_info(pid_t tid, int fd, struct buffer *info);

/* Fails for the kinds of file that have none. */
bool descriptor_details(pid_t tid, int fd, struct fd_details *details) MUST_CHECK;

#endif
