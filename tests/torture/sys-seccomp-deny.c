/* The program's own filter denies the marker call. SECCOMP_RET_ERRNO outranks a
 * tracer's SECCOMP_RET_TRACE, yet the denied calls are the ones worth seeing. */
#include "filter.h"
#include "sys.h"

enum { ALLOWED = 10, DENIED = 40 };

int main(void)
{
    markers(ALLOWED);
    INSTALL_FILTER(WHEN(SYS_getppid, SECCOMP_RET_ERRNO | EPERM), OTHERWISE(SECCOMP_RET_ALLOW));
    for (int i = 0; i < DENIED; i++)
        CHECK(raw_marker() == -EPERM);
    return expect(ALLOWED + DENIED);
}
