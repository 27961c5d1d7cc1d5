#include "inspect/memory/scan.h"

#include "proc/memory.h"

/* It stays in the processor's cache between the read and the search. */
enum { BLOCK_SIZE = 128 << 10 };

union block {
    uint64_t wide[BLOCK_SIZE / sizeof(uint64_t)];
    uint32_t narrow[BLOCK_SIZE / sizeof(uint32_t)];
};

struct extent snapshot_next_data(struct snapshot *snapshot, struct extent within)
{
    for (const struct mapping *mapping;
         within.start < within.end && (mapping = maps_find(&snapshot->maps, within.start));
         within.start = mapping->end) {
        struct extent data = snapshot->find_data(snapshot, mapping, within.start);
        if (data.start < data.end)
            return data;
    }
    return (struct extent){0};
}

static void search_block(struct scan *scan, remote_addr address, const union block *block,
                         size_t size)
{
    uint64_t lowest = MAX(scan->values.start, 1), span = scan->values.end - lowest;

    if (scan->snapshot->abi->word_size == sizeof(uint64_t)) {
        for (size_t i = 0; i < size / sizeof(uint64_t); i++)
            if (block->wide[i] - lowest < span)
                scan->found(scan, address + i * sizeof(uint64_t), block->wide[i]);
    } else {
        for (size_t i = 0; i < size / sizeof(uint32_t); i++)
            if (block->narrow[i] - lowest < span)
                scan->found(scan, address + i * sizeof(uint32_t), block->narrow[i]);
    }
}

static bool scan_extent(struct scan *scan, struct extent extent, union block *block)
{
    struct snapshot *snapshot = scan->snapshot;

    for (uint64_t done = 0, size = extent.end - extent.start; done < size;) {
        size_t wanted = MIN(BLOCK_SIZE, size - done);
        size_t count = snapshot->read(snapshot, extent.start + done, block, wanted);

        search_block(scan, extent.start + done, block, count);
        done += count < wanted ? align_up(count + 1, MIN_PAGE_SIZE) : count;
        if (scan->is_cancelled && scan->is_cancelled())
            return false;
    }
    return true;
}

bool scan_mapping(struct scan *scan, const struct mapping *mapping)
{
    auto_free union block *block = memory_new_buffer(sizeof *block);

    for (struct extent data = {.end = mapping->start};;) {
        data = scan->snapshot->find_data(scan->snapshot, mapping, data.end);
        if (data.start >= data.end)
            return true;
        if (!scan_extent(scan, data, block))
            return false;
    }
}

bool scan_memory(struct scan *scan)
{
    vector_each(mapping, &scan->snapshot->maps.mappings)
        if (!scan_mapping(scan, mapping))
            return false;
    return true;
}
