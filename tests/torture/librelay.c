/* A second library that reaches mark through its own GOT. */
#include "mark.h"

long relay(long x)
{
    return mark(x) + 1;
}

long relay_tail(long x)
{
    return mark(x);
}

/* Kept in data: taking the address in code would make the linker route the
 * calls above through a GLOB_DAT slot instead of a lazy JUMP_SLOT. */
static long_fn volatile address = mark;

long_fn relay_address(void)
{
    return address;
}
