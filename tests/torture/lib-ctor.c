/* Calls outside main: from .preinit_array and a library's constructor (both
 * before the entry point), the program's constructor, atexit and destructors.
 * Each place makes a different power of two, so a shortfall names the place. */
#include "lib.h"

enum { LIBEARLY = 2, PREINIT = 4, CONSTRUCTOR = 8, MAIN = 16, ATEXIT = 32, DESTRUCTOR = 64 };

static void preinit(void)
{
    marks(PREINIT);
}

__attribute__((used, section(".preinit_array"))) static void (*preinit_entry)(void) = preinit;

__attribute__((constructor)) static void constructor(void)
{
    marks(CONSTRUCTOR);
}

static void at_exit(void)
{
    marks(ATEXIT);
}

__attribute__((destructor)) static void destructor(void)
{
    const long total = LIBEARLY + PREINIT + CONSTRUCTOR + MAIN + ATEXIT + DESTRUCTOR;

    marks(DESTRUCTOR);
    CHECK(probe_calls() == total - 1); /* libearly's destructor is still to come */
    CHECK(expect(total) == 0);
}

int main(void)
{
    marks(MAIN);
    return atexit(at_exit);
}
