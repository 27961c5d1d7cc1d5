/* The marker system call, getppid, for the sys- programs. */
#ifndef SYS_H
#define SYS_H

#include "check.h"
#include "cpu.h"

/* Makes the marker call n times through libc, which must leave errno alone. */
static inline void markers(int n)
{
    int saved = errno;
    while (n-- > 0)
        CHECK(getppid() >= 0);
    CHECK(errno == saved);
}

#endif
