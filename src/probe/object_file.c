/* Reads the file of a loaded object. Only root can open one that has been replaced or deleted, but
 * all that the loader needs of it is in memory, and that is all that an image needs. */
#include "probe/state.h"

#include "proc/memory.h"

#include <sys/mman.h>

static bool copy_mapping(const struct space *space, const struct mapping *mapping, int copy)
{
    uint8_t page[MIN_PAGE_SIZE];

    for (remote_addr at = mapping->start; mapping->readable && at < mapping->end;
         at += sizeof page) {
        size_t size = memory_peek(space->memory, at, page, sizeof page);
        if (pwrite(copy, page, size, (off_t)(mapping->offset + (at - mapping->start))) < 0)
            return false;
    }
    return true;
}

/* Backwards, so that if the file is loaded a second time just above, the first prevails. */
static bool copy_mappings(const struct space *space, const struct maps *maps,
                          const struct mapping *known, remote_addr bias, int copy)
{
    for (size_t i = maps->mappings.count; i-- > 0;) {
        const struct mapping *mapping = &maps->mappings.items[i];
        if (mapping->start >= bias && mapping->inode == known->inode &&
            strcmp(mapping->path, known->path) == 0 && !copy_mapping(space, mapping, copy))
            return false;
    }
    return true;
}

/* glibc adds the bias to the addresses in the dynamic section. No size or flag is as large. */
static void undo_relocation(const struct image *image, const struct maps *maps, remote_addr bias,
                            int copy)
{
    const struct mapping *mapping = maps_find(maps, bias + image->dynamic);
    ssize_t word = image->abi->word_size;
    uint64_t tag = 0, value = 0;

    if (!mapping)
        return;
    for (off_t at = (off_t)(mapping->offset + (bias + image->dynamic - mapping->start));
         pread(copy, &tag, (size_t)word, at) == word && tag != 0 &&
         pread(copy, &value, (size_t)word, at + word) == word;
         at += 2 * word) {
        value -= value >= bias ? bias : 0;
        if (pwrite(copy, &value, (size_t)word, at + word) < 0)
            return;
    }
}

static struct error *read_from_memory(const struct space *space, const struct maps *maps,
                                      const struct mapping *mapping, struct object *object)
{
    auto_close int copy = memfd_create("object", MFD_CLOEXEC);

    if (copy < 0 || !copy_mappings(space, maps, mapping, object->bias, copy))
        return error_new("%m");

    struct error *error = image_read(copy, &object->image);
    if (error)
        return error;
    undo_relocation(object->image, maps, object->bias, copy);
    image_release(object->image);
    return image_read(copy, &object->image);
}

struct error *object_file_read(const struct probed *probed, const struct maps *maps,
                               const struct mapping *mapping, struct object *object)
{
    auto_close int fd = mapping ? mapping_open(probed->task->thread.tid, mapping) : -1;

    object->image = NULL;
    if (fd >= 0)
        return image_read(fd, &object->image);
    if (!mapping || mapping->inode == 0)
        return error_new("it is not mapped from a file");
    return read_from_memory(probed->space, maps, mapping, object);
}
