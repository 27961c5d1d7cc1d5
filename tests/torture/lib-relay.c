/* Every call to mark comes from another library; the program itself makes
 * none. */
#include "lib.h"

enum { CALLS = 100 };

int main(void)
{
    for (long i = 0; i < CALLS; i++)
        CHECK(relay(i) == MARK_OF(i) + 1);
    return expect_counted(CALLS);
}
