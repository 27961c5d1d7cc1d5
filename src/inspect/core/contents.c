/* The memory of a core: what it stores, what it implies is zero, and what binaries supply. */
#include "inspect/core/core.h"

#include <errno.h>

/* The first that ends after the address, or NULL. */
static const struct core_segment *segment_from(const struct core *core, remote_addr address)
{
    size_t index = vector_partition(segment, &core->segments, segment->extent.end <= address);

    return index < core->segments.count ? &core->segments.items[index] : NULL;
}

static bool stores(const struct core_segment *segment, remote_addr address)
{
    return segment && address - segment->extent.start < segment->stored;
}

static size_t read_file(int fd, uint64_t offset, void *bytes, size_t size)
{
    ssize_t count = pread(fd, bytes, size, (off_t)offset);

    return (size_t)MAX(count, 0);
}

size_t core_read_stored(const struct core *core, remote_addr address, void *bytes, size_t size)
{
    const struct core_segment *segment = segment_from(core, address);

    if (!stores(segment, address))
        return 0;

    uint64_t skip = address - segment->extent.start;
    return read_file(core->fd, segment->offset + skip, bytes, MIN(size, segment->stored - skip));
}

static uint32_t flags_of(const struct core *core, const struct mapping *mapping)
{
    return core->mapping_flags.items[mapping - core->snapshot.maps.mappings.items];
}

/* What was to be stored, and has been cut off, had been changed, unless it is code or headers. */
static size_t read_unstored(struct core *core, remote_addr address, void *bytes, size_t size)
{
    const struct mapping *mapping = maps_find(&core->snapshot.maps, address);
    const struct core_segment *segment = segment_from(core, address);

    if (!mapping || (flags_of(core, mapping) & MAPPING_WITHHELD))
        return 0;
    if (stores(segment, address) && (mapping->writable || mapping->inode == 0 ||
                                     (!mapping->executable && mapping->offset != 0)))
        return 0;
    size = MIN(size, mapping->end - address);
    if (segment)
        size = MIN(size,
                   (address < segment->extent.start ? segment->extent.start : segment->extent.end) -
                       address);
    if (flags_of(core, mapping) & MAPPING_ZERO_FILLED) {
        if (!segment || address < segment->extent.start || stores(segment, address))
            return 0;
        memset(bytes, 0, size);
        return size;
    }

    auto_close int fd = core_open_binary(&core->snapshot, mapping);
    return fd < 0 ? 0 : read_file(fd, mapping->offset + (address - mapping->start), bytes, size);
}

size_t core_read(struct snapshot *snapshot, remote_addr address, void *bytes, size_t size)
{
    size_t done = 0;

    for (size_t count = 1; done < size && count > 0; done += count)
        count =
            core_read_stored(core_of(snapshot), address + done, (char *)bytes + done, size - done)
                ?: read_unstored(core_of(snapshot), address + done, (char *)bytes + done,
                                 size - done);
    return done;
}

/* The first part of the segment, from the address on, that is no hole in the file. */
static struct extent find_in_segment(const struct core *core, const struct core_segment *segment,
                                     remote_addr from)
{
    remote_addr base = segment->extent.start - segment->offset;
    uint64_t start = MAX(from, segment->extent.start) - base;
    uint64_t end = MIN(segment->offset + segment->stored, core->size);

    if (start >= end)
        return (struct extent){0};

    off_t data = lseek(core->fd, (off_t)start, SEEK_DATA);
    if (data < 0)
        return errno == ENXIO ? (struct extent){0} : (struct extent){base + start, base + end};
    if ((uint64_t)data >= end)
        return (struct extent){0};

    off_t hole = lseek(core->fd, data, SEEK_HOLE);
    return (struct extent){base + (uint64_t)data,
                           base + (hole > data ? MIN((uint64_t)hole, end) : end)};
}

struct extent core_find_data(struct snapshot *snapshot, const struct mapping *mapping,
                             remote_addr from)
{
    const struct core *core = core_of(snapshot);

    for (const struct core_segment *segment = segment_from(core, from);
         segment && segment <= vector_last(&core->segments) && segment->extent.start < mapping->end;
         segment++) {
        struct extent data = find_in_segment(core, segment, from);
        if (data.start < data.end)
            return (struct extent){MIN(data.start, mapping->end), MIN(data.end, mapping->end)};
    }
    return (struct extent){0};
}

const char *core_explain_gap(struct snapshot *snapshot, remote_addr address)
{
    struct core *core = core_of(snapshot);
    const struct mapping *mapping = maps_find(&snapshot->maps, address);
    const struct core_binary *binary = mapping ? core_binary_of(core, mapping) : NULL;

    if (stores(segment_from(core, address), address))
        return "the core is truncated";
    if (mapping && (flags_of(core, mapping) & MAPPING_WITHHELD))
        return "the program keeps it out of cores, with MADV_DONTDUMP";
    if (binary && binary->is_lost)
        return "its file is missing or different";
    return "the core does not have it";
}
