/* The marker system call, getppid, for the sys- programs. */
#ifndef SYS_H
#define SYS_H

#include "check.h"

/* Makes the marker call n times through libc, which must leave errno alone. */
static inline void markers(int n)
{
    int saved = errno;
    while (n-- > 0)
        CHECK(getppid() >= 0);
    CHECK(errno == saved);
}

#ifdef __x86_64__
/* One marker call that touches neither libc nor thread-local storage. */
static inline long raw_marker(void)
{
    long result = SYS_getppid;
    __asm__ volatile("syscall" : "+a"(result) : : "rcx", "r11", "memory");
    return result;
}
#endif

#endif
