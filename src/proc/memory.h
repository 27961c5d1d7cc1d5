/* The memory of a live thread. */
#ifndef PROC_MEMORY_H
#define PROC_MEMORY_H

#include "base/base.h"

/* These obey page protections, as the thread itself would. */

/* Returns how many bytes lie before the first fault. */
size_t memory_read_some(pid_t tid, remote_addr address, void *bytes, size_t size);
bool memory_read(pid_t tid, remote_addr address, void *bytes, size_t size) MUST_CHECK;
bool memory_write(pid_t tid, remote_addr address, const void *bytes, size_t size);

/* A little-endian integer; 0 if it cannot be read. */
uint64_t memory_read_word(pid_t tid, remote_addr address, size_t size);

/* Room for large reads, to be freed. On AMD processors the kernel copies to it twice as fast as to
 * what malloc gives, which is not aligned as the source is. */
void *memory_new_buffer(size_t size) __attribute__((returns_nonnull));

/* As when the process has become non-dumpable, and we are not privileged. */
bool memory_is_forbidden(pid_t tid);

/* These ignore protections, so they can change code. The fd stays with the address space that
 * the thread had when it was opened, even once the thread has exited or execed. */

int memory_open(pid_t tid);
size_t memory_peek(int fd, remote_addr address, void *bytes, size_t size);
bool memory_poke(int fd, remote_addr address, const void *bytes, size_t size);

#endif
