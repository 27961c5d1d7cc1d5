/* The marker library call, mark, for the lib- programs. */
#ifndef LIB_H
#define LIB_H

#include "check.h"
#include "cpu.h"
#include "mark.h"
#include <dlfcn.h>
#include <limits.h>

/* Calls mark n times, checking each result and that errno is left alone. */
static inline void marks(long n)
{
    int saved = errno;
    for (long i = 0; i < n; i++)
        CHECK(mark(i) == MARK_OF(i));
    CHECK(errno == saved);
}

/* Like expect, after comparing n with the library's own count. */
static inline int expect_counted(long n)
{
    CHECK(probe_calls() == n);
    return expect(n);
}

/* Opens, by its full path, a library that lies next to the program. */
static inline void *open_sibling(const char *name, int flags)
{
    char path[PATH_MAX + NAME_MAX] = "";

    CHECK(readlink(SELF, path, PATH_MAX) > 0);
    strcpy(strrchr(path, '/') + 1, name);
    return dlopen(path, flags);
}

#endif
