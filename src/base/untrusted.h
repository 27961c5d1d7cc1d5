/* Opens what a program or a core file has named, or could replace. We may be root, and it may be
 * hostile. So a path is first resolved to a handle (O_PATH), which opens nothing, and only a
 * regular file is then opened through that. On failure, each of these gives -1 and sets errno. */
#ifndef BASE_UNTRUSTED_H
#define BASE_UNTRUSTED_H

#include "base/base.h"

#include <fcntl.h>

enum { OUR_ROOT = AT_FDCWD };

enum links { LINKS_FOLLOWED, LINKS_ONLY_TO_DIRECTORIES, LINKS_REFUSED };

/* A handle on the file at a path inside a root, out of which no link and no ".." can lead. */
int untrusted_find(int root, const char *path, enum links links);

/* Opens the file behind a handle, if it is a regular one that is not of the kernel's making.
 * Accepts the -1 of a failure. */
int untrusted_reopen(int handle, int flags);

/* Both steps, for reading. */
int untrusted_open(int root, const char *path, enum links links);

/* A handle on the directory of a file that the user wants written. Taken before the program runs,
 * it stays that directory, whatever becomes of the path. */
int untrusted_hold_directory(const char *path);

/* Opens for writing a name that we made up, and that the program could have guessed. Whatever has
 * that name is replaced, unless it is to be appended to and is a plain file of our own. */
int untrusted_create(int directory, const char *name, bool appends);

#endif
