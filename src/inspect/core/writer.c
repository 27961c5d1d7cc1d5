#include "inspect/core/writer.h"

#include "inspect/core/headers.h"
#include "proc/memory.h"

#include <errno.h>

/* It stays in the processor's cache between the read and the write. */
enum { BLOCK_SIZE = 256 << 10 };

struct writer {
    struct core_writing *writing;
    struct snapshot *snapshot;
    const struct draft *file;
    struct pages *pages;
    struct core_plan plan;
    uint64_t memory_at, copied;
    char *block;
};

static struct error *write_failure(const struct writer *writer)
{
    int cause = errno;
    struct error *error = error_from_errno("cannot write %s", writer->file->path);

    if (cause != ENOSPC && cause != EDQUOT)
        return error;
    return error_suggest(error, "the dump needs up to %ju MB",
                         (uintmax_t)((writer->memory_at + writer->plan.to_copy) / 1000000 + 1));
}

static bool write_at(struct writer *writer, const char *bytes, size_t size, uint64_t offset)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = TEMP_FAILURE_RETRY(
            pwrite(writer->file->fd, bytes + done, size - done, (off_t)(offset + done)));
        if (count < 0)
            return false;
        done += (size_t)count;
    }
    writer->writing->written += size;
    return true;
}

static bool is_zero_page(const char *page)
{
    static const char zeros[MIN_PAGE_SIZE];

    return memcmp(page, zeros, sizeof zeros) == 0;
}

static bool write_sparsely(struct writer *writer, size_t size, uint64_t offset)
{
    for (size_t start = 0, end; start < size; start = end + MIN_PAGE_SIZE) {
        for (end = start; end < size && !is_zero_page(writer->block + end);)
            end += MIN_PAGE_SIZE;
        if (!write_at(writer, writer->block + start, end - start, offset + start))
            return false;
    }
    return true;
}

/* The snapshot's own reads pass any protection, but copy each byte twice. A page that cannot be
 * read at all, as past the end of a file, is written as zeros. Fails if the process has ended. */
static bool read_memory(struct writer *writer, remote_addr address, size_t size)
{
    struct snapshot *snapshot = writer->snapshot;
    size_t done = memory_read_some(snapshot->live_tid, address, writer->block, size);

    while ((done += snapshot->read(snapshot, address + done, writer->block + done, size - done)) <
           size) {
        size_t rest = MIN_PAGE_SIZE - done % MIN_PAGE_SIZE;
        if (pages_are_gone(writer->pages))
            return false;
        memset(writer->block + done, 0, rest);
        done += rest;
    }
    return true;
}

static bool read_original(struct writer *writer, int fd, uint64_t offset, size_t size)
{
    ssize_t count = fd < 0 ? -1 : pread(fd, writer->block, size, (off_t)offset);

    if (count >= 0)
        memset(writer->block + count, 0, size - (size_t)count);
    return count >= 0;
}

static struct error *process_ended(const struct writer *writer)
{
    return error_new("process %d ended while it was being dumped", writer->snapshot->pid);
}

static struct error *copy_run(struct writer *writer, const struct planned_run *run)
{
    const struct planned_segment *segment = &writer->plan.segments.items[run->segment];
    const struct mapping *mapping = segment->mapping;
    struct core_writing *writing = writer->writing;
    bool is_patched = writing->has_patched_code && mapping->inode != 0 && mapping->executable &&
                      !mapping->writable && !mapping->shared;
    auto_close int original =
        is_patched ? writer->snapshot->open_file(writer->snapshot, mapping) : -1;

    for (remote_addr at = run->extent.start; at < run->extent.end; at += BLOCK_SIZE) {
        size_t size = MIN(BLOCK_SIZE, run->extent.end - at);
        if (!read_original(writer, original, mapping->offset + (at - mapping->start), size) &&
            !read_memory(writer, at, size))
            return process_ended(writer);
        if (!write_sparsely(writer, size,
                            writer->memory_at + segment->offset + (at - segment->extent.start)))
            return write_failure(writer);
        writer->copied += size;
        if (!writing->progress(writing, writer->copied, writer->plan.to_copy))
            return error_new("interrupted, so %s was not written", writer->file->path);
    }
    return NULL;
}

static struct error *write_all(struct writer *writer)
{
    auto_buffer struct buffer notes =
        core_notes(writer->snapshot, &writer->plan, writer->writing->signal);
    auto_buffer struct buffer headers = core_headers(writer->snapshot->abi, &writer->plan, &notes);
    struct error *error = NULL;

    writer->memory_at = headers.length;
    if (ftruncate(writer->file->fd, (off_t)(writer->memory_at + writer->plan.stored)) != 0 ||
        !write_at(writer, headers.bytes, headers.length, 0))
        return write_failure(writer);
    vector_each(run, &writer->plan.runs)
        error = error ?: copy_run(writer, run);
    return error ?: pages_are_gone(writer->pages) ? process_ended(writer) : NULL;
}

struct error *core_write(struct core_writing *writing, struct snapshot *snapshot,
                         const struct draft *file)
{
    struct writer writer = {writing, snapshot, file, pages_open(snapshot->live_tid)};

    if (!writer.pages)
        return error_from_errno("cannot list the pages of process %d", snapshot->pid);
    writer.plan = core_plan_make(snapshot, writer.pages);
    writer.block = xcalloc(1, BLOCK_SIZE);
    writing->withheld = writer.plan.withheld;

    struct error *error = write_all(&writer);
    free(writer.block);
    core_plan_free(&writer.plan);
    pages_close(writer.pages);
    return error;
}
