#include "proc/pages.h"

#include "base/text.h"
#include "proc/procfs.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>

enum { MAX_WHOLE_CHANGED = 16 << 20, MAX_WHOLE_DELETED = 256 << 20 };

/* An entry of /proc/PID/pagemap. */
#define ENTRY_PRESENT (UINT64_C(1) << 63)
#define ENTRY_SWAPPED (UINT64_C(1) << 62)
#define ENTRY_OF_FILE (UINT64_C(1) << 61)

/* PAGEMAP_SCAN, of Linux 6.7. It passes over the terabytes that a sanitizer reserves at once. */
struct scan_request {
    uint64_t size, flags, start, end, walk_end, runs, run_count, max_pages;
    uint64_t inverted, all_of, any_of, returned;
};

struct scan_run {
    uint64_t start, end, categories;
};

enum { SCAN_OF_FILE = 1 << 2, SCAN_PRESENT = 1 << 3, SCAN_SWAPPED = 1 << 4 };

#define SCAN_PAGES _IOWR('f', 16, struct scan_request)

struct pages {
    pid_t tid;
    int pagemap;
    uint64_t page_size;
    VECTOR(struct residence) residences; /* by address, with no backing but BACKING_DEVICE */

    /* The file behind the shared mapping that was last asked about, or -1. */
    remote_addr shared_start;
    int shared_file;
};

static void read_field(struct residence *residence, const char *line)
{
    if (starts_with(line, "Anonymous:") || starts_with(line, "Swap:")) {
        residence->has_own_pages |= strtoull(strchr(line, ':') + 1, NULL, 10) > 0;
    } else if (starts_with(line, "VmFlags:")) {
        residence->is_withheld = strstr(line, " dd");
        residence->is_huge = strstr(line, " ht");
        if (strstr(line, " io") || strstr(line, " pf"))
            residence->backing = BACKING_DEVICE;
    }
}

/* Each mapping's line, which begins in lower case, is followed by its fields, which do not. */
static bool read_residences(struct pages *pages)
{
    auto_free char *path = proc_path(pages->tid, "smaps");
    auto_fclose FILE *file = fopen(path, "re");
    auto_free char *line = NULL;

    for (size_t size = 0; file && getline(&line, &size, file) > 0;) {
        if (*line < 'A' || *line > 'Z')
            vector_push(&pages->residences, (struct residence){strtoull(line, NULL, 16)});
        else if (pages->residences.count > 0)
            read_field(vector_last(&pages->residences), line);
    }
    return file;
}

struct pages *pages_open(pid_t tid)
{
    auto_free char *path = proc_path(tid, "pagemap");
    struct pages *pages = NEW(struct pages);

    *pages = (struct pages){tid, open(path, O_RDONLY | O_CLOEXEC), (uint64_t)getpagesize(),
                            .shared_file = -1};
    if (pages->pagemap >= 0 && read_residences(pages))
        return pages;

    int cause = errno;
    pages_close(pages);
    errno = cause;
    return NULL;
}

void pages_close(struct pages *pages)
{
    if (!pages)
        return;
    cleanup_close(&pages->pagemap);
    cleanup_close(&pages->shared_file);
    vector_free(&pages->residences);
    free(pages);
}

bool pages_are_gone(const struct pages *pages)
{
    uint64_t entry;

    return pread(pages->pagemap, &entry, sizeof entry, 0) <= 0;
}

static int compare_starts(const void *a, const void *b)
{
    return COMPARE(((const struct residence *)a)->start, ((const struct residence *)b)->start);
}

/* Shared memory with no name is a deleted file to the kernel, and so are huge pages. */
struct residence pages_residence(const struct pages *pages, const struct mapping *mapping)
{
    struct residence residence = {mapping->start, .has_own_pages = true};
    const struct residence *known = vector_search(&pages->residences, &residence, compare_starts);
    bool is_nameless = mapping->path[0] != '/' || mapping_is_deleted(mapping);

    if (known)
        residence = *known;
    if (residence.backing == BACKING_DEVICE || strcmp(mapping->path, "[vsyscall]") == 0 ||
        starts_with(mapping->path, "[vvar"))
        residence.backing = BACKING_DEVICE;
    else if (mapping->shared)
        residence.backing = is_nameless ? BACKING_SHARED : BACKING_SHARED_FILE;
    else if (mapping->inode != 0 && !residence.is_huge && strcmp(mapping->path, "/dev/zero") != 0)
        residence.backing = BACKING_PRIVATE_FILE;
    residence.has_own_pages |= residence.is_huge;
    return residence;
}

static struct extent read_run(const struct pages *pages, struct extent within, uint64_t unwanted)
{
    struct extent run = {within.end, within.end};
    uint64_t entries[512];

    for (remote_addr at = within.start; at < within.end;) {
        size_t wanted = MIN(COUNT_OF(entries), (within.end - at) / pages->page_size);
        ssize_t size = pread(pages->pagemap, entries, wanted * sizeof *entries,
                             (off_t)(at / pages->page_size * sizeof *entries));
        if (size <= 0)
            return (struct extent){MIN(run.start, at), within.end}; /* so that none is missed */
        for (size_t i = 0; i < (size_t)size / sizeof *entries; i++, at += pages->page_size) {
            if ((entries[i] & (ENTRY_PRESENT | ENTRY_SWAPPED)) && !(entries[i] & unwanted))
                run.start = MIN(run.start, at);
            else if (run.start < at)
                return (struct extent){run.start, at};
        }
    }
    return run;
}

static struct extent find_run(const struct pages *pages, struct extent within, bool copies_only)
{
    struct scan_run run;
    struct scan_request request = {
        .size = sizeof request,
        .start = within.start,
        .end = within.end,
        .runs = (uintptr_t)&run,
        .run_count = 1,
        .inverted = copies_only ? SCAN_OF_FILE : 0,
        .all_of = copies_only ? SCAN_OF_FILE : 0,
        .any_of = SCAN_PRESENT | SCAN_SWAPPED,
    };
    int count = ioctl(pages->pagemap, SCAN_PAGES, &request);

    if (count < 0)
        return read_run(pages, within, copies_only ? ENTRY_OF_FILE : 0);
    return count > 0 ? (struct extent){run.start, run.end} : (struct extent){0};
}

/* Another process may have filled pages that this one has yet to touch, so only the file behind
 * them can tell. It takes a privilege to open that. */
static struct extent find_shared_run(struct pages *pages, const struct mapping *mapping,
                                     struct extent within)
{
    if (pages->shared_start != mapping->start) {
        cleanup_close(&pages->shared_file);
        pages->shared_start = mapping->start;
        pages->shared_file = mapping_open(pages->tid, mapping);
    }

    remote_addr base = mapping->start - mapping->offset;
    off_t data = lseek(pages->shared_file, (off_t)(within.start - base), SEEK_DATA);
    if (data < 0)
        return errno == ENXIO ? (struct extent){0} : within;

    uint64_t hole = (uint64_t)MAX(lseek(pages->shared_file, data, SEEK_HOLE), data + 1);
    return (struct extent){MIN(base + (uint64_t)data, within.end),
                           MIN(base + align_up(hole, pages->page_size), within.end)};
}

struct extent pages_next(struct pages *pages, const struct mapping *mapping, remote_addr from)
{
    struct residence residence = pages_residence(pages, mapping);
    struct extent rest = {from, mapping->end}, none = {0};
    uint64_t size = mapping->end - mapping->start;

    if (from >= mapping->end)
        return none;
    switch (residence.backing) {
    case BACKING_PRIVATE:
        if (strcmp(mapping->path, "[vdso]") == 0)
            return rest;
        return residence.has_own_pages ? find_run(pages, rest, false) : none;
    case BACKING_SHARED:
        return find_shared_run(pages, mapping, rest);
    case BACKING_PRIVATE_FILE:
        if ((residence.has_own_pages && size <= MAX_WHOLE_CHANGED) ||
            (mapping_is_deleted(mapping) && mapping->readable && size <= MAX_WHOLE_DELETED))
            return rest;
        return residence.has_own_pages ? find_run(pages, rest, true) : none;
    default:
        return none;
    }
}
