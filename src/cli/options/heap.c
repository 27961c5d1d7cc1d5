#include "cli/options/table.h"

#include <ctype.h>

enum { DEFAULT_DEPTH = 32, LARGEST_INTERVAL = 1 << 30 };

/* As the reports print them: K is 1000, and Ki is 1024. */
static bool parse_bytes(const char *text, uint64_t *bytes)
{
    static const struct choice units[] = {
        {"b", 1},
        {"k kb", 1000},
        {"m mb", 1000 * 1000},
        {"g gb", 1000 * 1000 * 1000},
        {"ki kib", 1 << 10},
        {"mi mib", 1 << 20},
        {"gi gib", 1 << 30},
        {0},
    };
    char *end;

    if (!isdigit((unsigned char)*text))
        return false;

    uint64_t count = strtoull(text, &end, 10);
    int unit = *end == '\0' ? 1 : find_choice(units, end);
    return unit != NO_CHOICE && !__builtin_mul_overflow(count, unit, bytes);
}

static struct error *set_sample(struct options *options, struct argument size)
{
    uint64_t bytes;

    if (!parse_bytes(size.text, &bytes) || bytes == 0 || bytes > LARGEST_INTERVAL)
        return error_suggest(error_new("invalid %s argument: '%s'", size.option, size.text),
                             "give the bytes between samples, such as 4096 or 500K, up to 1G");
    options->heap.sample = bytes;
    return NULL;
}

/* clang-format off */
static const struct option_row rows[] = {
    {0, "heap-check", NULL, "double and invalid frees, use after free and heap overflow", FLAG(heap_check)},
    {0, "sample", "BYTES", "with --heap-check or --leaks: follow one allocation in so many bytes, such as 500K", .apply = set_sample},
};
/* clang-format on */

const struct option_group heap_options = {"The heap", rows, COUNT_OF(rows)};

struct error *heap_settle(struct options *options)
{
    struct heap_options *heap = &options->heap;

    if (heap->sample != 0 && !heap->leaks && !options->heap_check)
        return error_new("--sample must be given with --leaks=heap or --heap-check");
    if (!heap->leaks && !heap->checks_frees)
        return NULL;
    heap->settings.interval = (uint32_t)heap->sample;
    heap->settings.depth =
        (uint16_t)MIN(MAX(options->unwinding.frame_limit ?: DEFAULT_DEPTH, 2), MAX_CALLERS_KEPT);
    heap->settings.link = ARENA_NEW(&options->strings, struct heap_link);
    heap->implies_fast = !options->fast;
    options->fast = true;
    return NULL;
}
