/* The status of files, and their times. */
#include "file_sweep.h"

#include <asm/stat.h>
#include <linux/fcntl.h>
#include <linux/stat.h>

enum { SOME_TIME = 1700000000, TIME_NOW = (1 << 30) - 1, TIME_OMIT = (1 << 30) - 2 };
enum { FILE_KINDS = 0170000, NEXT_KIND = 0010000, BLOCK_DEVICE = 0060000 };

#ifdef __LP64__
#define FSTATAT SYS_newfstatat
#else
#define FSTATAT SYS_fstatat64
#endif

static void probe_stat(long result, void *status)
{
    PROBE(result, SYS_stat, "file", status);
    PROBE(result, SYS_lstat, "file", status);
    PROBE(result, SYS_fstat, 0, status);
#ifdef __LP64__
    PROBE(result, FSTATAT, AT_FDCWD, "file", status, 0);
#endif
}

#ifdef __i386__
static void probe_stat64(long result, void *status)
{
    PROBE(result, SYS_stat64, "file", status);
    PROBE(result, SYS_lstat64, "file", status);
    PROBE(result, SYS_fstat64, 0, status);
    PROBE(result, FSTATAT, AT_FDCWD, "file", status, 0);
}

static void probe_old_stat(long result, void *status)
{
    PROBE(result, SYS_oldstat, "file", status);
    PROBE(result, SYS_oldlstat, "file", status);
    PROBE(result, SYS_oldfstat, 0, status);
}

static void probe_other_layouts(void)
{
    struct stat64 wide;
    struct __old_kernel_stat old;

    sweep_pointers(probe_stat64, fill_pattern(&wide, sizeof wide), sizeof wide);
    sweep_pointers(probe_old_stat, fill_pattern(&old, sizeof old), sizeof old);
    wide.st_mode = old.st_mode = BLOCK_DEVICE | 0600;
    wide.st_atime_nsec = 5;
    probe_stat64(0, &wide);
    probe_old_stat(0, &old);
}
#endif

static void probe_statx(long result, void *status)
{
    PROBE(result, SYS_statx, AT_FDCWD, "file", AT_STATX_DONT_SYNC, STATX_BASIC_STATS, status);
}

static void probe_flags(unsigned long bits)
{
    struct statx status;

    fill_pattern(&status, sizeof status);
    status.stx_mask = bits;
    status.stx_uid = status.stx_gid = bits;
    status.stx_attributes = status.stx_attributes_mask = bits;
    status.stx_mtime = (struct statx_timestamp){.tv_sec = SOME_TIME, .tv_nsec = bits};
    /* Under -X raw, the oracle prints nothing at all for AT_STATX_SYNC_AS_STAT. */
    PROBE(0, SYS_statx, 0, "", bits | AT_STATX_FORCE_SYNC, bits, &status);
    PROBE(0, FSTATAT, 0, "", NULL, bits);
    PROBE(0, SYS_utimensat, 0, NULL, NULL, bits);
}

static void probe_times(long result, void *times)
{
    PROBE(result, SYS_utime, "file", times);
    PROBE(result, SYS_utimes, "file", times);
    PROBE(result, SYS_futimesat, AT_FDCWD, "file", times);
    PROBE(result, SYS_utimensat, AT_FDCWD, "file", times, 0);
}

static void probe_fraction(long fraction)
{
    probe_times(0, (long[]){SOME_TIME, fraction, 0, fraction});
#ifdef __i386__
    const int64_t times[] = {1LL << 33, (uint32_t)fraction, -1, (uint32_t)fraction};
    PROBE(0, SYS_utimensat_time64, AT_FDCWD, "file", times, 0);
#endif
}

void probes(void)
{
    static const long fractions[] = {0, 5, 1000000, 1000000000, TIME_NOW, TIME_OMIT, -1};
    struct stat status;
    struct statx extended;

    sweep_pointers(probe_stat, fill_pattern(&status, sizeof status), sizeof status);
    sweep_pointers(probe_statx, fill_pattern(&extended, sizeof extended), sizeof extended);
    probe_stat(0, &(struct stat){0});
    status.st_atime = SOME_TIME;
    status.st_atime_nsec = 5;
    status.st_mtime = -1;
    status.st_mtime_nsec = 0;
    status.st_uid = status.st_gid = -1;
    for (unsigned kind = 0; kind <= FILE_KINDS; kind += NEXT_KIND) {
        status.st_mode = kind | 0644;
        PROBE(0, SYS_fstat, 0, &status);
    }
    status.st_mode = (__typeof__(status.st_mode))(0x10000 | BLOCK_DEVICE | 07777);
    PROBE(0, SYS_fstat, 0, &status);
#ifdef __i386__
    probe_other_layouts();
#endif
    sweep_bits(probe_flags);
    sweep_pointers(probe_times, (long[]){1, 2, -3, 4}, 4 * sizeof(long));
    for (size_t i = 0; i < COUNT(fractions); i++)
        probe_fraction(fractions[i]);
}
