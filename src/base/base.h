/* The small things that every module uses. */
#ifndef BASE_BASE_H
#define BASE_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/types.h>
#include <unistd.h>

/* An address in a traced program. It is never a pointer of ours. */
typedef uint64_t remote_addr;

/* The smallest page of any supported machine: memory faults only at multiples of it. */
enum { MIN_PAGE_SIZE = 4096 };

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define CONTAINER_OF(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))
#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))
#define MUST_CHECK __attribute__((warn_unused_result))
#define UNUSED __attribute__((unused))

/* For the rarer branches of a busy function, which would otherwise save registers for them all. */
#define OUT_OF_LINE __attribute__((noinline))

static inline uint64_t align_up(uint64_t value, uint64_t alignment)
{
    return (value + alignment - 1) / alignment * alignment;
}

static inline uint64_t distance(uint64_t a, uint64_t b)
{
    return a > b ? a - b : b - a;
}

/* The low size bytes of value, extended to 64 bits. */
static inline uint64_t extend(uint64_t value, size_t size, bool is_signed)
{
    if (size == 0 || size >= sizeof value)
        return value;
    unsigned unused = 64 - 8 * (unsigned)size;
    value <<= unused;
    return is_signed ? (uint64_t)((int64_t)value >> unused) : value >> unused;
}

/* Allocators that abort when memory runs out. Sizes chosen by a traced program must be bounded
 * before they get here. */
void *xcalloc(size_t count, size_t size) __attribute__((returns_nonnull));
void *xreallocarray(void *old, size_t count, size_t size) __attribute__((returns_nonnull));
char *xstrdup(const char *text) __attribute__((returns_nonnull));
char *xasprintf(const char *format, ...) PRINTF_LIKE(1) __attribute__((returns_nonnull));

/* For a busy path. GCC itself clears over 80 bytes with an instruction that is slow to start. */
void clear_memory(void *memory, size_t size);

#define NEW(type) ((type *)xcalloc(1, sizeof(type)))

static inline void cleanup_free(void *pointer)
{
    free(*(void **)pointer);
}

static inline void cleanup_close(const int *fd)
{
    if (*fd >= 0)
        close(*fd);
}

static inline void cleanup_fclose(FILE **file)
{
    if (*file)
        fclose(*file);
}

/* Variables that release what they hold at the end of their scope. */
#define auto_free __attribute__((cleanup(cleanup_free)))
#define auto_close __attribute__((cleanup(cleanup_close)))
#define auto_fclose __attribute__((cleanup(cleanup_fclose)))

#endif
