/* Recursion through a callback: thousands of calls to mark are open at once,
 * all with the same return address. Overflows a fixed-size shadow stack. */
#include "lib.h"

enum { DEPTH = 2000 };

static long descend(long x)
{
    return x == 1 ? 0 : mark(x - 1) + 1;
}

int main(void)
{
    long sum = DEPTH - 1;

    for (long x = 1; x <= DEPTH; x++)
        sum += MARK_OF(x);
    probe_set_hook(descend);
    CHECK(mark(DEPTH) == sum);
    return expect_counted(DEPTH);
}
