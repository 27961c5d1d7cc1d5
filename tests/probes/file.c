/* Opening, duplicating and flushing files, and making pipes. */
#include "file_sweep.h"

#include <fcntl.h>
#include <linux/openat2.h>

enum { CACHESTAT = 451 };

static void probe_flags(unsigned long bits)
{
    struct open_how how = {.flags = bits, .resolve = bits};

    PROBE(-ENOENT, SYS_open, "file", bits, 0644);
    PROBE(-ENOENT, SYS_openat2, AT_FDCWD, "file", &how, sizeof how);
    PROBE(0, SYS_creat, "file", bits);
    PROBE(0, SYS_dup3, 0, 0, bits);
    PROBE(-EMFILE, SYS_pipe2, NULL, bits);
    PROBE(0, SYS_eventfd, bits);
    PROBE(0, SYS_eventfd2, bits, bits);
    PROBE(0, SYS_flock, 0, bits);
    PROBE(0, SYS_fallocate, 0, bits, WIDE(-2LL), WIDE(-3LL));
    PROBE(0, SYS_sync_file_range, 0, WIDE(-2LL), WIDE(-3LL), bits);
    PROBE(0, CACHESTAT, 0, NULL, NULL, bits);
}

static void probe_open_how(long result, void *how)
{
    for (size_t size = 16; size <= 40; size += 8)
        PROBE(result, SYS_openat2, 0, "file", how, size);
    PROBE(result, SYS_openat2, 0, "file", how, -1L);
}

static void probe_pipe(long result, void *ends)
{
    PROBE(result, SYS_pipe, ends);
    PROBE(result, SYS_pipe2, ends, O_CLOEXEC | O_NONBLOCK);
}

static void probe_cachestat(long result, void *counts)
{
    PROBE(result, CACHESTAT, 0, counts, counts, 0);
}

static void probe_ranges(int64_t offset)
{
    PROBE(0, SYS_truncate, "file", offset);
    PROBE(0, SYS_ftruncate, 0, offset);
    PROBE(0, SYS_readahead, 0, WIDE(offset), offset);
    for (int advice = -1; advice <= 7; advice++)
        PROBE(0, SYS_fadvise64, 0, WIDE(offset), offset, DIRTY(advice));
#ifdef __i386__
    PROBE(0, SYS_truncate64, "file", WIDE(offset));
    PROBE(0, SYS_ftruncate64, 0, WIDE(offset));
    PROBE(0, SYS_fadvise64_64, 0, WIDE(offset), WIDE(offset), POSIX_FADV_DONTNEED);
#endif
}

void probes(void)
{
    static const long on_fd[] = {SYS_dup, SYS_dup2, SYS_fsync, SYS_fdatasync, SYS_syncfs, SYS_sync};
    uint64_t words[5];

    sweep_bits(probe_flags);
    sweep_pointers(probe_open_how, (uint64_t[]){O_RDWR, 0644, RESOLVE_BENEATH, 0, 7}, 40);
    sweep_pointers(probe_pipe, (int[]){0, 77}, 2 * sizeof(int));
    sweep_pointers(probe_cachestat, fill_pattern(words, sizeof words), sizeof words);
    PROBE(0, SYS_openat2, 0, "file", fill_pattern(words, sizeof words), 24);
    probe_ranges(4096);
    probe_ranges(-0x123456789);
    for (size_t i = 0; i < COUNT(on_fd); i++) {
        PROBE(0, on_fd[i], DIRTY(0), DIRTY(0));
        PROBE(-EBADF, on_fd[i], -1, AT_FDCWD);
    }
}
