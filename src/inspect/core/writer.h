/* Writes the core of a live process. */
#ifndef INSPECT_CORE_WRITER_H
#define INSPECT_CORE_WRITER_H

#include "inspect/core/draft.h"
#include "inspect/snapshot.h"

struct core_writing {
    const siginfo_t *signal; /* that the snapshot's first thread is about to get, or NULL */
    bool has_patched_code;   /* so the code of files is taken from them, and not from memory */

    /* Called every few milliseconds. Returns whether to go on. */
    bool (*progress)(struct core_writing *writing, uint64_t done, uint64_t total);

    uint64_t written;  /* bytes, not counting holes */
    uint64_t withheld; /* bytes of mappings that are marked MADV_DONTDUMP */
};

/* For the tracing thread, while the process is at rest. */
struct error *core_write(struct core_writing *writing, struct snapshot *snapshot,
                         const struct draft *file) MUST_CHECK;

#endif
