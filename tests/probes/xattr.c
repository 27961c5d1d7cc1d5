/* Extended attributes, and the attributes that file systems keep themselves. */
#include "file_sweep.h"

#include <fcntl.h>

enum { SETXATTRAT = 463, GETXATTRAT, LISTXATTRAT, REMOVEXATTRAT, FILE_GETATTR = 468, FILE_SETATTR };

struct arguments {
    uint64_t value;
    uint32_t size, flags;
    uint64_t excess;
};

static const char name[] = "user.a.name.that.is.longer.than.the.limit";

static void probe_value(long result, const void *value, unsigned long size)
{
    struct arguments arguments = {.value = (uintptr_t)value, .size = size};

    PROBE(result, SYS_setxattr, "file", name, value, size, 0);
    PROBE(result, SYS_getxattr, "file", name, value, size);
    PROBE(result, SYS_listxattr, "file", value, size);
    PROBE(result, SETXATTRAT, 0, "file", 0, name, &arguments, 16);
    PROBE(result, GETXATTRAT, 0, "file", 0, name, &arguments, 16);
    PROBE(result, LISTXATTRAT, 0, "file", 0, value, size);
}

static void probe_flags(unsigned long bits)
{
    uint64_t attributes[3] = {bits};

    PROBE(0, SYS_lsetxattr, "file", name, "on", 2, bits);
    PROBE(0, SETXATTRAT, 0, "file", bits, name, &(struct arguments){.flags = bits}, 16);
    PROBE(0, GETXATTRAT, 0, "file", bits, name, &(struct arguments){.flags = bits}, 16);
    PROBE(0, REMOVEXATTRAT, AT_FDCWD, "file", bits, name);
    PROBE(0, FILE_SETATTR, AT_FDCWD, "file", attributes, sizeof attributes, bits);
}

static void probe_sized(long result, void *object)
{
    for (size_t size = 8; size <= 32; size += 8) {
        PROBE(result, SETXATTRAT, 0, "file", 0, name, object, size);
        PROBE(result, GETXATTRAT, 0, "file", 0, name, object, size);
        PROBE(result, FILE_GETATTR, 0, "file", object, size, 0);
        PROBE(result, FILE_SETATTR, 0, "file", object, size, 0);
    }
}

void probes(void)
{
    static const char value[] = "one\0two and a third, which passes the limit";
    static const unsigned long sizes[] = {0, 1, 3, 8, 31, 32, 33, sizeof value - 1};
    uint64_t words[4];

    for (size_t i = 0; i < COUNT(sizes); i++)
        probe_value(sizes[i], at_page_end(value, sizes[i]), sizes[i]);
    probe_value(5, value, 0);
    probe_value(5, value, 2);
    probe_value(5, value, 65536);
    probe_value(5, value, 65537);
    probe_value(65537, value, -1L);
    probe_value(0, value, 8);
    probe_value(5, NULL, 0);
    probe_value(0, NULL, 0);
    probe_value(5, unreadable(), 4);
    probe_value(-ERANGE, value, 5);
    sweep_bits(probe_flags);
    fill_pattern(words, sizeof words);
    words[0] = (uintptr_t)unreadable();
    sweep_pointers(probe_sized, words, sizeof words);
    PROBE(0, SYS_fsetxattr, 0, NULL, "on", 2, 1);
    PROBE(2, SYS_lgetxattr, "file", name, "on", 2);
    PROBE(2, SYS_fgetxattr, 0, name, "on", 2);
    PROBE(8, SYS_llistxattr, "file", value, 8);
    PROBE(8, SYS_flistxattr, 0, value, 8);
    PROBE(0, SYS_removexattr, "file", name);
    PROBE(0, SYS_lremovexattr, "file", name);
    PROBE(0, SYS_fremovexattr, 0, name);
}
