/* Reading the process costs nearly as much as writing the file, so a few threads take turns at
 * each. More would only wait for the file's lock. */
#include "inspect/core/copy.h"

#include "base/worker.h"
#include "proc/memory.h"

#include <errno.h>
#include <sched.h>

/* A block stays in the processor's cache between its read and its write. */
enum { BLOCK_SIZE = 256 << 10, MAX_WORKERS = 3, BYTES_FOR_A_WORKER = 4 << 20 };

struct block {
    const struct mapping *mapping;
    remote_addr address;
    size_t size, written;
    uint64_t offset;
    char *bytes;
};

struct work {
    const struct core_copy *copy;

    pthread_mutex_t lock; /* for the rest, and the count of what is written */
    size_t run;
    remote_addr next; /* in that run or an earlier one */
    uint64_t claimed;
    int failure;
};

bool write_all_at(int fd, const char *bytes, size_t size, uint64_t offset)
{
    for (size_t done = 0; done < size;) {
        ssize_t count =
            TEMP_FAILURE_RETRY(pwrite(fd, bytes + done, size - done, (off_t)(offset + done)));
        if (count < 0)
            return false;
        done += (size_t)count;
    }
    return true;
}

static bool is_zero_page(const char *page)
{
    static const char zeros[MIN_PAGE_SIZE];

    return memcmp(page, zeros, sizeof zeros) == 0;
}

static bool write_sparsely(int fd, struct block *block)
{
    for (size_t start = 0, end; start < block->size; start = end + MIN_PAGE_SIZE) {
        for (end = start; end < block->size && !is_zero_page(block->bytes + end);)
            end += MIN_PAGE_SIZE;
        if (!write_all_at(fd, block->bytes + start, end - start, block->offset + start))
            return false;
        block->written += end - start;
    }
    return true;
}

/* A page that cannot be read, as past the end of a file, is written as zeros. Fails if the process
 * has ended. */
static bool read_memory(const struct core_copy *copy, const struct block *block)
{
    struct snapshot *snapshot = copy->snapshot;

    for (size_t done = 0; done < block->size;) {
        done += snapshot->read(snapshot, block->address + done, block->bytes + done,
                               block->size - done);
        if (done == block->size)
            break;
        if (pages_are_gone(copy->pages))
            return false;

        size_t rest = MIN_PAGE_SIZE - done % MIN_PAGE_SIZE;
        memset(block->bytes + done, 0, rest);
        done += rest;
    }
    return true;
}

/* Fails unless it is code that we may have patched, and its file can be read. */
static bool read_original(const struct core_copy *copy, const struct block *block)
{
    const struct mapping *mapping = block->mapping;

    if (!copy->writing->has_patched_code || mapping->inode == 0 || !mapping->executable ||
        mapping->writable || mapping->shared)
        return false;

    auto_close int fd = copy->snapshot->open_file(copy->snapshot, mapping);
    ssize_t count = pread(fd, block->bytes, block->size,
                          (off_t)(mapping->offset + (block->address - mapping->start)));
    if (count >= 0)
        memset(block->bytes + count, 0, block->size - (size_t)count);
    return count >= 0;
}

/* Blocks end at multiples of their size in the file, which lets the kernel use large folios. */
static void claim(struct work *work, struct block *block)
{
    const struct core_plan *plan = work->copy->plan;
    const struct planned_run *run = &plan->runs.items[work->run];
    const struct planned_segment *segment = &plan->segments.items[run->segment];

    block->mapping = segment->mapping;
    block->address = MAX(work->next, run->extent.start);
    block->offset =
        work->copy->memory_at + segment->offset + (block->address - segment->extent.start);
    block->size = MIN(BLOCK_SIZE - block->offset % BLOCK_SIZE, run->extent.end - block->address);
    work->next = block->address + block->size;
    work->run += work->next == run->extent.end;
    work->claimed += block->size;
}

/* Hands in a block, with its errno or 0, and takes the next. Returns how much has been taken by
 * then, or 0 if there is no more to do. */
static uint64_t exchange(struct work *work, struct block *block, int failure)
{
    uint64_t claimed = 0;

    pthread_mutex_lock(&work->lock);
    work->copy->writing->written += block->written;
    block->written = 0;
    work->failure = work->failure ?: failure;
    if (work->failure == 0 && work->run < work->copy->plan->runs.count) {
        claim(work, block);
        claimed = work->claimed;
    }
    pthread_mutex_unlock(&work->lock);
    return claimed;
}

static void copy_blocks(struct work *work, bool tells_progress)
{
    const struct core_copy *copy = work->copy;
    struct block block = {.bytes = memory_new_buffer(BLOCK_SIZE)};
    int failure = 0;

    for (uint64_t claimed; (claimed = exchange(work, &block, failure)) > 0;) {
        if (tells_progress && !copy->writing->progress(copy->writing, claimed, copy->plan->to_copy))
            failure = ECANCELED;
        else if (!read_original(copy, &block) && !read_memory(copy, &block))
            failure = ESRCH;
        else if (!write_sparsely(copy->fd, &block))
            failure = errno;
    }
    free(block.bytes);
}

static void *help(void *work)
{
    copy_blocks(work, false);
    return NULL;
}

static size_t count_workers(uint64_t bytes)
{
    cpu_set_t processors;
    size_t available = sched_getaffinity(0, sizeof processors, &processors) == 0
                           ? (size_t)CPU_COUNT(&processors)
                           : MAX_WORKERS;

    return MIN(MIN(available, MAX_WORKERS), 1 + bytes / BYTES_FOR_A_WORKER);
}

int core_copy_memory(const struct core_copy *copy)
{
    struct work work = {copy, PTHREAD_MUTEX_INITIALIZER};
    size_t workers = count_workers(copy->plan->to_copy), helpers = 0;
    pthread_t threads[MAX_WORKERS];

    while (helpers + 1 < workers && worker_start(&threads[helpers], help, &work) == 0)
        helpers++;
    copy_blocks(&work, true);
    while (helpers > 0)
        pthread_join(threads[--helpers], NULL);
    return work.failure ?: pages_are_gone(copy->pages) ? ESRCH : 0;
}
