#include "sample/sample_view.h"

#include "proc/memory.h"
#include "stack/mapped_file.h"

#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/stat.h>

static const struct sample *sample_of(const struct process_view *view)
{
    return CONTAINER_OF(view, const struct sample_view, view)->sample;
}

/* The thread has run on, so beyond the copy of its stack only what does not change may be read.
 * Our vDSO is the same as that of any process of our ABI, and outlasts it. */
static size_t read_memory(const struct process_view *view, remote_addr address, void *bytes,
                          size_t size)
{
    const struct sample *sample = sample_of(view);
    uint64_t offset = address - frame_stack_pointer(&sample->frame);

    if (offset < sample->stack_size) {
        size = MIN(size, sample->stack_size - offset);
        memcpy(bytes, sample->stack + offset, size);
        return size;
    }

    const struct mapping *mapping = maps_find(view->maps, address);
    if (!mapping || (mapping->writable && !mapping->executable))
        return 0;
    size = MIN(size, mapping->end - address);
    if (mapped_file_is_vdso(mapping) && sample->frame.abi == abis)
        return memory_read_some(getpid(), getauxval(AT_SYSINFO_EHDR) + (address - mapping->start),
                                bytes, size);
    return memory_read_some(view->tid, address, bytes, size);
}

static bool has_inode(int fd, const struct mapping *mapping)
{
    struct stat status;

    return fstat(fd, &status) == 0 && status.st_ino == mapping->inode;
}

/* Something else may be mapped there by now. On an overlay, the inodes need not agree. */
static int open_file(const struct process_view *view, const struct mapping *mapping)
{
    const struct code_map *code = sample_of(view)->code;

    if (has_inode(code->executable, mapping))
        return fcntl(code->executable, F_DUPFD_CLOEXEC, 0);

    int fd = mapping_open(view->tid, mapping);
    if (fd >= 0 &&
        (has_inode(fd, mapping) || mapped_file_is_still_there((struct mapped_file){view, mapping})))
        return fd;
    cleanup_close(&fd);
    fd = code_map_open(code, mapping->path, LINKS_REFUSED);
    if (has_inode(fd, mapping))
        return fd;
    cleanup_close(&fd);
    return -1;
}

struct sample_view sample_view_of(const struct sample *sample)
{
    return (struct sample_view){{&sample->code->maps, sample->tid, read_memory, open_file}, sample};
}
