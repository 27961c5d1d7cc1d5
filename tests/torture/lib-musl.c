/* musl: another loader, with no lazy binding and none of the glibc internals. */
#include "lib-basic.h"

int main(void)
{
    return basic_workload();
}
