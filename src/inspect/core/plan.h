/* What of a live process goes into its core, and where. */
#ifndef INSPECT_CORE_PLAN_H
#define INSPECT_CORE_PLAN_H

#include "inspect/snapshot.h"
#include "proc/pages.h"

struct planned_segment {
    const struct mapping *mapping;
    struct extent extent;
    uint64_t offset, stored; /* where its first bytes are among all that are stored, and how many */
};

/* Memory to copy. The rest of the file is holes. */
struct planned_run {
    struct extent extent;
    size_t segment;
};

struct core_plan {
    VECTOR(struct planned_segment) segments;
    VECTOR(struct planned_run) runs;
    VECTOR(uint32_t) mapping_flags; /* enum mapping_flag, for each of the snapshot's */
    uint64_t stored, to_copy, withheld;
};

struct core_plan core_plan_make(struct snapshot *snapshot, struct pages *pages);
void core_plan_free(struct core_plan *plan);

#endif
