/* musl: system calls are inlined all over a libc that is also the loader. */
#include "sys-basic.h"

int main(void)
{
    return basic_workload();
}
