/* Symbol versioning: the program imports two functions named mark, which give
 * different results. Both count, and neither may be bound to the other. */
#include "lib.h"

enum { OLD = 30, NEW = 70 };

long old_version(long x);
__asm__(".symver old_version, mark@MARK_1");

int main(void)
{
    for (long i = 0; i < OLD; i++)
        CHECK(old_version(i) == -MARK_OF(i));
    marks(NEW);
    return expect_counted(OLD + NEW);
}
