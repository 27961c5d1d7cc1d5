/* Makes every syscall number as a probe, which fails with EPERM and never reaches the kernel. */
#include "../probes/probe.h"

enum { HIGHEST = 480 };

void probes(void)
{
    for (long number = 0; number <= HIGHEST; number++) {
#ifdef __x86_64__
        if (number == 335 || number == 336)
            continue; /* the calls of uprobe trampolines bypass seccomp */
#endif
        PROBE(-EPERM, number, 0);
    }
}
