/* Watching files, and naming them by handle. */
#include "file_sweep.h"

#include <fcntl.h>

struct handle {
    uint32_t size;
    int type;
    unsigned char bytes[136];
};

static void probe_flags(unsigned long bits)
{
    PROBE(0, SYS_inotify_init1, bits);
    PROBE(1, SYS_inotify_add_watch, 0, "file", bits);
    PROBE(0, SYS_inotify_rm_watch, 0, bits);
    PROBE(0, SYS_fanotify_init, bits, bits);
    PROBE(0, SYS_fanotify_mark, 0, bits, WIDE(bits), AT_FDCWD, "file");
    PROBE(0, SYS_name_to_handle_at, AT_FDCWD, "file", NULL, NULL, bits);
    PROBE(0, SYS_open_by_handle_at, 0, NULL, bits);
}

static void probe_handle(long result, void *handle)
{
    PROBE(result, SYS_name_to_handle_at, 0, "file", handle, NULL, 0);
    PROBE(result, SYS_open_by_handle_at, AT_FDCWD, handle, O_RDONLY);
}

static void probe_resized_handle(long result, uint32_t size, int flags)
{
    struct handle handle = {.size = 8, .type = 1, .bytes = "handle"};

    during_next_probe(&handle.size, &size, sizeof size);
    PROBE(result, SYS_name_to_handle_at, 0, "file", &handle, &(int64_t){-0x123456789}, flags);
}

void probes(void)
{
    static const uint32_t sizes[] = {0, 8, 40, 128, 129, -1};
    struct handle handle;

    sweep_bits(probe_flags);
    PROBE(0, SYS_inotify_init);
    PROBE(0, SYS_fanotify_mark, 0, 1, WIDE(1ULL << 40), -1, NULL);
    PROBE(0, SYS_fanotify_mark, 0, 1, WIDE(3), 0, NULL);
    fill_pattern(&handle, sizeof handle);
    for (size_t i = 0; i < COUNT(sizes); i++) {
        handle.size = sizes[i];
        probe_handle(0, &handle);
    }
    handle.size = 8;
    sweep_pointers(probe_handle, &handle, 16);
    probe_handle(0, at_page_end(&handle, 7));
    probe_resized_handle(0, 4, 0);
    probe_resized_handle(0, 4, 1);
    probe_resized_handle(-EOVERFLOW, 12, 0);
    probe_resized_handle(-EOVERFLOW, 8, 0);
    probe_resized_handle(-EINVAL, 12, 0);
}
