#include "inspect/core/writer.h"

#include "inspect/core/copy.h"
#include "inspect/core/headers.h"

#include <errno.h>

enum { MEGABYTE = 1000000 };

static struct error *explain(const struct core_copy *copy, const char *path, int failure)
{
    if (failure == ESRCH)
        return error_new("process %d ended while it was being dumped", copy->snapshot->pid);
    if (failure == ECANCELED)
        return error_new("interrupted, so %s was not written", path);

    struct error *error = error_new("cannot write %s: %s", path, strerror(failure));
    if (failure != ENOSPC && failure != EDQUOT)
        return error;
    return error_suggest(error, "the core needs up to %ju MB",
                         (uintmax_t)((copy->memory_at + copy->plan->to_copy) / MEGABYTE + 1));
}

/* Returns 0 or an errno. */
static int write_all(struct core_copy *copy)
{
    auto_buffer struct buffer notes = core_notes(copy->snapshot, copy->plan, copy->writing->signal);
    auto_buffer struct buffer headers = core_headers(copy->snapshot->abi, copy->plan, &notes);

    copy->memory_at = copy->writing->written = headers.length;
    if (ftruncate(copy->fd, (off_t)(copy->memory_at + copy->plan->stored)) != 0 ||
        !write_all_at(copy->fd, headers.bytes, headers.length, 0))
        return errno;
    return core_copy_memory(copy);
}

struct error *core_write(struct core_writing *writing, struct snapshot *snapshot,
                         const struct draft *file)
{
    struct pages *pages = pages_open(snapshot->live_tid);

    if (!pages)
        return error_from_errno("cannot list the pages of process %d", snapshot->pid);

    struct core_plan plan = core_plan_make(snapshot, pages);
    struct core_copy copy = {writing, snapshot, pages, &plan, file->fd};
    int failure = write_all(&copy);
    struct error *error = failure ? explain(&copy, file->path, failure) : NULL;

    writing->withheld = plan.withheld;
    core_plan_free(&plan);
    pages_close(pages);
    return error;
}
