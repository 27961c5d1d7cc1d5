/* All that comes before the memory in a core file. */
#ifndef INSPECT_CORE_HEADERS_H
#define INSPECT_CORE_HEADERS_H

#include "inspect/core/plan.h"

/* signal: what the first thread is about to get, or NULL. */
struct buffer core_notes(struct snapshot *snapshot, const struct core_plan *plan,
                         const siginfo_t *signal);

/* The ELF headers and then the notes, up to the end of a page. */
struct buffer core_headers(const struct abi *abi, const struct core_plan *plan,
                           const struct buffer *notes);

#endif
