/* Copies a process's memory into its core. This is nearly all of the pause. */
#ifndef INSPECT_CORE_COPY_H
#define INSPECT_CORE_COPY_H

#include "inspect/core/plan.h"
#include "inspect/core/writer.h"

struct core_copy {
    struct core_writing *writing;
    struct snapshot *snapshot;
    const struct pages *pages;
    const struct core_plan *plan;
    int fd;
    uint64_t memory_at; /* in the file */
};

/* Returns 0 or an errno: ESRCH if the process has ended, and ECANCELED on request. */
int core_copy_memory(const struct core_copy *copy) MUST_CHECK;

/* Fails with errno set. */
bool write_all_at(int fd, const char *bytes, size_t size, uint64_t offset) MUST_CHECK;

#endif
