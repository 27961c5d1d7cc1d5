/* The status of file systems. */
#include "file_sweep.h"

#include <asm/statfs.h>
#include <linux/magic.h>

static void probe_statfs(long result, void *status)
{
    PROBE(result, SYS_statfs, "/", status);
    PROBE(result, SYS_fstatfs, 0, status);
}

#ifdef __i386__
static void probe_statfs64(long result, void *status)
{
    PROBE(result, SYS_statfs64, "/", sizeof(struct statfs64), status);
    PROBE(result, SYS_fstatfs64, 0, sizeof(struct statfs64), status);
    PROBE(result, SYS_fstatfs64, 0, sizeof(struct statfs64) + 4, status);
    PROBE(result, SYS_fstatfs64, 0, 8, status);
}
#endif

#ifdef __LP64__ /* the oracles give an i386 struct ustat the 64-bit layout */
static void probe_ustat(long result, void *status)
{
    PROBE(result, SYS_ustat, DIRTY(0x12345678), status);
}
#endif

static void probe_flags(unsigned long bits)
{
    enum { VALID = 0x20 };

    PROBE(0, SYS_fstatfs, 0, &((struct statfs){.f_type = PROC_SUPER_MAGIC, .f_flags = bits}));
    PROBE(0, SYS_fstatfs, 0, &((struct statfs){.f_type = bits, .f_flags = bits | VALID}));
}

void probes(void)
{
    struct statfs status;

    sweep_pointers(probe_statfs, fill_pattern(&status, sizeof status), sizeof status);
    sweep_bits(probe_flags);
#ifdef __LP64__
    sweep_pointers(probe_ustat, &status, 32);
#else
    struct statfs64 wide;
    sweep_pointers(probe_statfs64, fill_pattern(&wide, sizeof wide), sizeof wide);
#endif
}
