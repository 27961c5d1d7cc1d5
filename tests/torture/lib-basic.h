/* Workload for the programs that differ only in how they are built. */
#include "lib.h"

enum { CALLS = 100 };

static int basic_workload(void)
{
    errno = EDOM;
    marks(CALLS);
    return expect_counted(CALLS);
}
