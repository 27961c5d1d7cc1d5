#include "stack/mapped_file.h"

#include "image/elf_file.h"
#include "proc/procfs.h"

#include <inttypes.h>
#include <sys/mman.h>
#include <sys/stat.h>

enum { MAX_COPY_SIZE = 256 << 20 };

bool mapped_file_is_vdso(const struct mapping *mapping)
{
    return strcmp(mapping->path, "[vdso]") == 0;
}

int mapped_file_open(struct mapped_file file)
{
    if (mapped_file_is_vdso(file.mapping))
        return -1;
    return file.view->open ? file.view->open(file.view, file.mapping)
                           : mapping_open(file.view->tid, file.mapping);
}

static char *link_path(struct mapped_file file)
{
    return proc_path(file.view->tid, "map_files/%" PRIx64 "-%" PRIx64, file.mapping->start,
                     file.mapping->end);
}

/* Reading the link needs no privilege, though following it does. */
bool mapped_file_is_still_there(struct mapped_file file)
{
    auto_free char *link = link_path(file);
    auto_buffer struct buffer target = {0};

    return file_read_link(link, &target) && strcmp(buffer_text(&target), file.mapping->path) == 0;
}

static bool read_status(struct mapped_file file, struct stat *status)
{
    auto_close int handle =
        file.view->open ? mapped_file_open(file) : mapping_find_file(file.view->tid, file.mapping);

    return handle >= 0 && fstat(handle, status) == 0;
}

static bool is_part_of(struct mapped_file file, const struct mapping *other)
{
    return other->inode == file.mapping->inode && strcmp(other->path, file.mapping->path) == 0;
}

/* Of its first page, which has its headers and its build id. An inode's number is soon reused. */
static uint64_t fingerprint(struct mapped_file file)
{
    uint64_t words[MIN_PAGE_SIZE / sizeof(uint64_t)] = {0}, sum = 0;

    vector_each(other, &file.view->maps->mappings)
        if (other->offset == 0 && is_part_of(file, other) &&
            process_view_read(file.view, other->start, words, sizeof words))
            break;
    for (size_t i = 0; i < COUNT_OF(words); i++)
        sum = (sum ^ sum >> 32 ^ words[i]) * 0x9e3779b97f4a7c15;
    return sum;
}

struct file_identity mapped_file_identify(struct mapped_file file)
{
    struct stat status;

    if (mapped_file_is_vdso(file.mapping) || !read_status(file, &status))
        return (struct file_identity){.inode = file.mapping->inode,
                                      .fingerprint = fingerprint(file)};
    return (struct file_identity){status.st_dev, status.st_ino, (uint64_t)status.st_size,
                                  status.st_ctim.tv_sec * SECOND + status.st_ctim.tv_nsec, 0};
}

static void copy_mapping(const struct process_view *view, const struct mapping *mapping, int fd)
{
    uint8_t block[16 * MIN_PAGE_SIZE];

    for (uint64_t done = 0, count;
         done < mapping->end - mapping->start && mapping->offset + done < MAX_COPY_SIZE;
         done += count) {
        count = view->read(view, mapping->start + done, block,
                           MIN(sizeof block, mapping->end - mapping->start - done));
        if (count == 0 || pwrite(fd, block, count, (off_t)(mapping->offset + done)) < 0)
            return;
    }
}

static bool locates_symbols(uint64_t tag)
{
    return tag == DT_SYMTAB || tag == DT_STRTAB || tag == DT_HASH || tag == DT_GNU_HASH;
}

/* glibc's loader adds the load address to these entries of the dynamic section. */
static void undo_relocation(int fd, const struct mapping *code)
{
    auto_elf Elf *elf = elf_file_begin(fd);
    size_t word = gelf_getclass(elf) == ELFCLASS32 ? sizeof(uint32_t) : sizeof(uint64_t);
    GElf_Phdr segment, dynamic = {0};
    uint64_t bias = 0, tag = 0, value = 0;

    for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
        if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X))
            bias = (code->start - code->offset) - (segment.p_vaddr - segment.p_offset);
        if (segment.p_type == PT_DYNAMIC)
            dynamic = segment;
    }
    for (uint64_t at = dynamic.p_offset; at - dynamic.p_offset < dynamic.p_filesz; at += 2 * word) {
        if (pread(fd, &tag, word, (off_t)at) <= 0 || tag == DT_NULL ||
            pread(fd, &value, word, (off_t)(at + word)) <= 0)
            return;
        if (locates_symbols(tag) && value >= bias &&
            pwrite(fd, &(uint64_t){value - bias}, word, (off_t)(at + word)) < 0)
            return;
    }
}

int mapped_file_copy(struct mapped_file file)
{
    int fd = memfd_create("mapped file", MFD_CLOEXEC);

    if (fd < 0)
        return -1;
    vector_each(other, &file.view->maps->mappings)
        if (is_part_of(file, other))
            copy_mapping(file.view, other, fd);
    undo_relocation(fd, file.mapping);
    return fd;
}
