/* An ELF file as it lies in a snapshot's memory. Its first page is enough for all of this, so the
 * file itself may be missing. */
#ifndef INSPECT_LOADED_H
#define INSPECT_LOADED_H

#include "inspect/snapshot.h"

#include <gelf.h>

struct loaded_file {
    remote_addr bias;       /* what was added to the addresses that it was linked for */
    remote_addr start, end; /* its zeroed variables included */
    uint64_t thread_local_size;
    VECTOR(GElf_Phdr) segments; /* the loadable ones; the caller frees them */
};

/* Fails unless the mapping holds the beginning of an executable or a shared library. */
bool loaded_file_read(struct snapshot *snapshot, const struct mapping *mapping,
                      struct loaded_file *file) MUST_CHECK;

#endif
