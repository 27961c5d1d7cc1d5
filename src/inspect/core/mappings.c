/* Puts a core's mappings together. The kernel writes a segment for each, and gcore none for those
 * that their files can supply. */
#include "inspect/core/core.h"
#include "inspect/loaded.h"

static int compare_mappings(const void *left, const void *right)
{
    const struct core_mapping *a = left, *b = right;

    return COMPARE(a->extent.start, b->extent.start)
               ?: COMPARE(a->flags & MAPPING_UNDESCRIBED, b->flags & MAPPING_UNDESCRIBED);
}

static int compare_to_mapping(const void *address, const void *mapping)
{
    return extent_compare(*(const remote_addr *)address,
                          ((const struct core_mapping *)mapping)->extent);
}

static struct core_mapping mapping_of_segment(const struct core *core,
                                              const struct core_segment *segment)
{
    struct core_mapping mapping = {segment->extent, 0, segment->flags, ""};
    const struct core_mapping *file =
        vector_search(&core->files, &segment->extent.start, compare_to_mapping);

    if (file) {
        mapping.path = file->path;
        mapping.offset = file->offset + (segment->extent.start - file->extent.start);
    } else if (core->vdso != 0 && segment->extent.start == core->vdso) {
        mapping.path = "[vdso]";
    } else if (core->first_stack != 0 && extent_compare(core->first_stack, segment->extent) == 0) {
        mapping.path = "[stack]";
    }
    return mapping;
}

static void describe_from_segments(struct core *core)
{
    vector_sort(&core->files, compare_mappings);
    vector_each(segment, &core->segments)
        vector_push(&core->described, mapping_of_segment(core, segment));
    vector_each(file, &core->files)
        vector_push(&core->described, *file);
}

static uint64_t number_of_file(struct core *core, struct dict *numbers, const char *path)
{
    if (*path != '/')
        return 0;
    if (!dict_get(numbers, path)) {
        vector_push(&core->binaries, (struct core_binary){path});
        dict_put(numbers, path, (void *)core->binaries.count);
    }
    return (uintptr_t)dict_get(numbers, path);
}

void core_assemble_mappings(struct core *core)
{
    struct dict numbers = {0};
    remote_addr covered = 0;

    if (core->described.count == 0)
        describe_from_segments(core);
    vector_sort(&core->described, compare_mappings);
    vector_each(described, &core->described) {
        uint32_t flags = described->flags;
        if (described->extent.start < covered || described->extent.end <= described->extent.start)
            continue;
        covered = described->extent.end;
        vector_push(&core->mapping_flags, flags);
        vector_push(&core->snapshot.maps.mappings,
                    (struct mapping){.start = described->extent.start,
                                     .end = described->extent.end,
                                     .offset = described->offset,
                                     .inode = number_of_file(core, &numbers, described->path),
                                     .readable = flags & MAPPING_READABLE,
                                     .writable = flags & MAPPING_WRITABLE,
                                     .executable = flags & MAPPING_EXECUTABLE,
                                     .shared = flags & MAPPING_SHARED,
                                     .path = described->path});
    }
    dict_free(&numbers);
}

static bool holds_code(const struct loaded_file *file, const struct mapping *mapping)
{
    vector_each(segment, &file->segments) {
        remote_addr start = file->bias + segment->p_vaddr;
        if ((segment->p_flags & PF_X) && mapping->start < start + segment->p_memsz &&
            start < mapping->end)
            return true;
    }
    return false;
}

void core_infer_permissions(struct core *core)
{
    const uint32_t *flags = core->mapping_flags.items;
    struct loaded_file file = {0};

    vector_each(mapping, &core->snapshot.maps.mappings) {
        if (mapping->inode != 0 && mapping->start >= file.end) {
            vector_free(&file.segments);
            if (!loaded_file_read(&core->snapshot, mapping, &file))
                file.end = 0;
        }
        if (*flags++ & MAPPING_UNDESCRIBED)
            mapping->executable = holds_code(&file, mapping);
    }
    vector_free(&file.segments);
}
