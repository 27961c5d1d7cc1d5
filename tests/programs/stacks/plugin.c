/* A library whose builds differ only in the name that NAME gives to one function. */
#include <unistd.h>

#ifndef NAME
#define NAME first
#endif

__attribute__((noinline)) static void hidden(void)
{
    getppid();
    __asm__ volatile("");
}

__attribute__((noinline)) void NAME(void)
{
    hidden();
    __asm__ volatile("");
}

void enter(void)
{
    NAME();
    __asm__ volatile("");
}
