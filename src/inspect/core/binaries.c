/* Finds the executable and libraries of a core. Another build would give wrong names and stacks, so
 * a file counts only if it matches the first page that the core has of it. */
#include "base/untrusted.h"
#include "image/debug_file.h"
#include "image/elf_file.h"
#include "inspect/core/core.h"

#include <errno.h>
#include <libgen.h>

enum { MAX_NAMED = 8, MAX_BUILD_ID_SIZE = 64 };

struct first_page {
    _Alignas(GElf_Ehdr) char bytes[MIN_PAGE_SIZE];
    char build_id[2 * MAX_BUILD_ID_SIZE + 1]; /* in hex; "" if it has none */
    bool is_binary;
};

struct search {
    struct core *core;
    size_t lost, unchecked;
};

static void identify(struct first_page *page)
{
    auto_elf Elf *elf = elf_memory(page->bytes, sizeof page->bytes);
    auto_buffer struct buffer id = {0};

    page->is_binary = memcmp(page->bytes, ELFMAG, SELFMAG) == 0;
    elf_read_build_id(elf, &id);
    snprintf(page->build_id, sizeof page->build_id, "%s", buffer_text(&id));
}

static int open_regular(const char *path)
{
    return untrusted_open(OUR_ROOT, path, LINKS_FOLLOWED);
}

static bool read_first_page(const char *path, struct first_page *page)
{
    auto_close int fd = open_regular(path);

    *page = (struct first_page){0};
    if (fd < 0 || read(fd, page->bytes, sizeof page->bytes) < 0)
        return false;
    identify(page);
    return true;
}

static bool is_same(const struct first_page *wanted, const char *path)
{
    struct first_page found;

    if (!read_first_page(path, &found))
        return false;
    return *wanted->build_id ? strcmp(wanted->build_id, found.build_id) == 0
                             : memcmp(wanted->bytes, found.bytes, sizeof found.bytes) == 0;
}

static char *without_deletion_mark(const struct mapping *mapping)
{
    size_t length =
        strlen(mapping->path) - (mapping_is_deleted(mapping) ? strlen(DELETED_MARK) : 0);

    return xasprintf("%.*s", (int)length, mapping->path);
}

/* Where it was, or beside the core. */
static const char *find_same(struct core *core, const struct first_page *wanted, const char *path)
{
    auto_free char *core_path = realpath(core->path, NULL);
    auto_free char *beside = xasprintf("%s%s", dirname(core_path), strrchr(path, '/'));
    const char *found = is_same(wanted, path) ? path : is_same(wanted, beside) ? beside : NULL;

    return found ? dict_intern(&core->strings, found) : NULL;
}

static void report_loss(struct search *search, const struct first_page *wanted, const char *path)
{
    auto_buffer struct buffer cause = {0};
    struct first_page found;

    if (search->lost++ >= MAX_NAMED)
        return;
    if (!read_first_page(path, &found))
        buffer_add(&cause, errno == ENOENT || errno == ENOTDIR ? "is missing" : "cannot be read");
    else if (*wanted->build_id)
        buffer_add_format(&cause, "has another build id (%s)",
                          *found.build_id ? found.build_id : "none");
    else
        buffer_add(&cause, "has changed");
    core_add_problem(
        search->core,
        "%s %s, so names and stack frames are lost; put the right file%s%s%s beside the core", path,
        buffer_text(&cause), *wanted->build_id ? " (" : "", wanted->build_id,
        *wanted->build_id ? ")" : "");
}

static void find_binary(struct search *search, const struct mapping *mapping)
{
    struct core *core = search->core;
    struct core_binary *binary = core_binary_of(core, mapping);
    auto_free char *path = without_deletion_mark(mapping);
    struct first_page page = {0};

    if (core_read_stored(core, mapping->start, page.bytes, sizeof page.bytes) < sizeof page.bytes) {
        if (mapping_is_deleted(mapping) || !read_first_page(path, &page) || !page.is_binary)
            return;
        binary->found = mapping->path;
        search->unchecked++;
        return;
    }
    identify(&page);
    if (!page.is_binary)
        return;
    binary->found = find_same(core, &page, path);
    binary->is_lost = !binary->found;
    if (binary->is_lost)
        report_loss(search, &page, path);
}

void core_find_binaries(struct core *core)
{
    struct search search = {core};

    elf_version(EV_CURRENT);
    vector_each(mapping, &core->snapshot.maps.mappings) {
        const struct core_binary *binary = core_binary_of(core, mapping);
        if (binary && mapping->offset == 0 && !mapping->shared && !binary->found &&
            !binary->is_lost)
            find_binary(&search, mapping);
    }
    if (search.lost > MAX_NAMED)
        core_add_problem(core, "%zu more binaries are missing or different",
                         search.lost - MAX_NAMED);
    if (search.unchecked > 0)
        core_add_problem(
            core, "%s lacks the build ids of %zu of its binaries, which are taken as they now are",
            core->path, search.unchecked);
}

int core_open_binary(struct snapshot *snapshot, const struct mapping *mapping)
{
    const struct core_binary *binary = core_binary_of(core_of(snapshot), mapping);

    return binary && binary->found ? open_regular(binary->found) : -1;
}
