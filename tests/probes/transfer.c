/* Seeking, and moving data: at an offset, in vectors, and between descriptors. */
#include "file_sweep.h"

#include <sys/uio.h>

static char text[] = "a text that is longer than the limit on strings";

static void probe_flags(unsigned long bits)
{
    struct iovec vector = {text, 6};

    /* The offset has two registers on every ABI. */
    PROBE(3, SYS_preadv2, 0, &vector, 1, -1L, -1L, bits);
    PROBE(3, SYS_pwritev2, 0, &vector, 1, 5, 7, bits);
    PROBE(3, SYS_splice, 0, NULL, 0, NULL, bits, bits);
    PROBE(3, SYS_tee, 0, 0, bits, bits);
    PROBE(3, SYS_vmsplice, 0, &vector, 1, bits);
    PROBE(3, SYS_copy_file_range, 0, NULL, 0, NULL, bits, bits);
}

static void probe_vectors(long result, const void *vectors, unsigned long count)
{
    static const long calls[] = {SYS_readv, SYS_writev, SYS_preadv, SYS_pwritev, SYS_vmsplice};

    for (size_t i = 0; i < COUNT(calls); i++)
        PROBE(result, calls[i], 0, vectors, count, -2L, 1);
}

static void probe_offset(long result, void *offset)
{
    PROBE(result, SYS_sendfile, 0, 0, offset, -1L);
    PROBE(result, SYS_splice, 0, offset, 0, offset, 10, 0);
    PROBE(result, SYS_copy_file_range, 0, offset, 0, offset, 10, 0);
#ifdef __i386__
    PROBE(result, SYS_sendfile64, 0, 0, offset, -1L);
    PROBE(result, SYS__llseek, 0, -2, 5, offset, 1);
#endif
}

static void probe_moving_offset(long result)
{
    int64_t offset = 100, after = 100 + result;

    during_next_probe(&offset, &after, sizeof after);
    PROBE(result, SYS_sendfile, 0, 0, &offset, 10);
    offset = 100;
    during_next_probe(&offset, &after, sizeof after);
    PROBE(result, SYS_splice, 0, &offset, 0, &offset, 10, 0);
    offset = 100;
    during_next_probe(&offset, &after, sizeof after);
    PROBE(result, SYS_copy_file_range, 0, &offset, 0, &offset, 10, 0);
}

void probes(void)
{
    struct iovec vectors[40] = {{text, 4}, {NULL, 0}, {text, sizeof text}, {unreadable(), 3}};

    sweep_bits(probe_flags);
    probe_vectors(0, vectors, 0);
    probe_vectors(0, vectors, 2);
    probe_vectors(10, vectors, 4);
    probe_vectors(100, vectors, COUNT(vectors));
    probe_vectors(-EAGAIN, vectors, 1);
    probe_vectors(2, at_page_end(vectors, sizeof *vectors), 2);
    probe_vectors(2, at_page_end(vectors, sizeof *vectors), DIRTY(1));
#ifdef __LP64__ /* the oracles let an array run past the end of a 32-bit address space */
    probe_vectors(2, vectors, -1L);
#endif
    probe_vectors(0, NULL, 1);
    probe_vectors(0, NULL, 0);
    sweep_pointers(probe_offset, &(int64_t){-5}, sizeof(int64_t));
    probe_moving_offset(10);
    probe_moving_offset(0);
    probe_moving_offset(-EAGAIN);
    for (int whence = -1; whence <= 5; whence++)
        PROBE(LONG_MIN, SYS_lseek, 0, -5L, DIRTY(whence));
    PROBE(4, SYS_pread64, 0, text, -1L, WIDE(-0x123456789));
    PROBE(-EIO, SYS_pread64, 0, text, 10, WIDE(0));
    PROBE(4, SYS_pwrite64, 0, text, sizeof text, WIDE(-0x123456789));
}
