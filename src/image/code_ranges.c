#include "image/code_ranges.h"

/* Bounds the work on a damaged file, whose entries could all share one long list. */
enum { MAX_RANGES = 1 << 22 };

/* Code that the linker dropped is at 0. */
void code_ranges_add(struct code_ranges *ranges, Dwarf_Die *entry)
{
    Dwarf_Addr base, start, end;

    for (ptrdiff_t at = 0;
         ranges->seen < MAX_RANGES && (at = dwarf_ranges(entry, at, &base, &start, &end)) > 0;
         ranges->seen++)
        if (start != 0 && start < end)
            vector_push(&ranges->kept, (struct code_range){start, end, dwarf_dieoffset(entry)});
}

static int compare_ranges(const void *a, const void *b)
{
    return COMPARE(((const struct code_range *)a)->start, ((const struct code_range *)b)->start);
}

void code_ranges_sort(struct code_ranges *ranges)
{
    vector_sort(&ranges->kept, compare_ranges);
}

static int compare_to_range(const void *key, const void *item)
{
    const struct code_range *range = item;
    uint64_t address = *(const uint64_t *)key;

    return address < range->start ? -1 : address >= range->end;
}

bool code_ranges_find(const struct code_ranges *ranges, Dwarf *dwarf, uint64_t address,
                      Dwarf_Die *entry)
{
    if (ranges->kept.count == 0)
        return false;

    const struct code_range *range =
        bsearch(&address, ranges->kept.items, ranges->kept.count, sizeof *range, compare_to_range);
    return range && dwarf_offdie(dwarf, range->entry, entry);
}
