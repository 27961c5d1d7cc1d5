/* Makes system calls that a tracer sees and the kernel never runs.
 *
 * A seccomp filter hands each probe to a helper process, which answers with the result that the
 * test chose. So a probe may name any call, with any arguments, and "succeed"; what it is meant
 * to have written, the test fills in beforehand. */
#ifndef PROBE_H
#define PROBE_H

#include "absent.h"

#include <errno.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/syscall.h>

/* Each probe program defines this; the harness calls it between two marker calls. */
void probes(void);

/* PROBE(result, number, args...): a negative result is an errno. Missing arguments are zero. */
#define PROBE(result, ...) PROBE_PADDED(result, __VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
#define PROBE_PADDED(result, number, a, b, c, d, e, f, ...) \
    probe((long)(result), number,                           \
          (const long[]){(long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f)})
void probe(long result, long number, const long args[6]);

/* Copies size bytes to memory during the next probe, as the kernel does with an in-out argument. */
void during_next_probe(void *memory, const void *bytes, size_t size);

/* A copy of the bytes that ends where an unreadable page begins. */
void *at_page_end(const void *bytes, size_t size);

/* An address that cannot be read. */
void *unreadable(void);

/* A value whose upper half, where a long has one, is garbage that the kernel would ignore. */
#define DIRTY(value) ((unsigned long)(0xfeedface00000000ULL | (uint32_t)(value)))

#define COUNT(array) (sizeof(array) / sizeof *(array))

#endif
