/* What every description relies on: strings, buffers, flags, errors and unknown calls. */
#include "probe.h"

#include <fcntl.h>
#include <string.h>

static void probe_buffers(void)
{
    static const char text[] = "tab\t quote\" slash\\ \1"
                               "1 \1"
                               "8 \33[0m \303\251 and a long tail";

    for (size_t length = 0; length < sizeof text; length += 8) {
        PROBE(length, SYS_write, 1, text, length);
        PROBE(length, SYS_read, DIRTY(0), text, sizeof text);
    }
    for (size_t length = 31; length <= 34; length++)
        PROBE(-EFAULT, SYS_write, 1, at_page_end(text, length), 100);
    PROBE(-EFAULT, SYS_write, 1, NULL, 0);
    PROBE(-EFAULT, SYS_write, 1, unreadable(), 0);
    PROBE(-EFAULT, SYS_write, 1, unreadable(), -1L);
    PROBE(-EINVAL, SYS_write, -1, text, -1L);
    PROBE(-EAGAIN, SYS_read, 0, text, 10);
}

static void probe_paths(void)
{
    static char path[5000];

    memset(path, 'a', sizeof path - 1);
    for (size_t length = 4094; length <= 4097; length++)
        PROBE(-ENAMETOOLONG, SYS_openat, AT_FDCWD, path + sizeof path - 1 - length, O_RDONLY);
    PROBE(-EFAULT, SYS_openat, AT_FDCWD, at_page_end("no end", 6), O_RDONLY);
    PROBE(0, SYS_openat, DIRTY(AT_FDCWD), at_page_end("an end", 7), O_RDONLY);
    PROBE(-EFAULT, SYS_openat, -1, NULL, O_RDONLY);
}

void probes(void)
{
    probe_buffers();
    probe_paths();
    for (int bit = 0; bit < 32; bit++)
        PROBE(-ENOENT, SYS_openat, 0, "x", 1U << bit, 0644);
    PROBE(-ENOENT, SYS_openat, 0, "x", -1L, -1L);
    for (int error = 1; error <= 540; error++)
        if (error < 512 || error > 516)
            PROBE(-error, SYS_close, 99);
    PROBE(-ENOSYS, 1000, 0, 1, 2, 3, 4, -1L);
    PROBE(77, 1000, 0, 1, 2, 3, 4, 5);
}
