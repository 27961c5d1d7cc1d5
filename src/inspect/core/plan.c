#include "inspect/core/plan.h"

#include "inspect/core/format.h"
#include "proc/procfs.h"

/* A longer run of zeros takes no room in the file, even as a hole. A sanitizer's shadow would
 * otherwise pass the size limit of the file system. */
enum { MAX_HOLE = 32 << 20 };

/* The bits of coredump_filter that follow those of enum backing. */
enum { FILTER_HEADERS = 4, FILTER_HUGE_PRIVATE, FILTER_HUGE_SHARED, DEFAULT_FILTER = 0x33 };

struct planner {
    struct snapshot *snapshot;
    struct pages *pages;
    unsigned long filter;
    struct core_plan plan;
};

static void end_segment(struct core_plan *plan, remote_addr end)
{
    struct planned_segment *segment = vector_last(&plan->segments);

    segment->extent.end = end;
    plan->stored += segment->stored;
}

static void begin_segment(struct core_plan *plan, const struct mapping *mapping, remote_addr start)
{
    vector_push(&plan->segments, (struct planned_segment){mapping, {start}, plan->stored});
}

static void add_run(struct core_plan *plan, struct extent run, uint64_t max_hole)
{
    struct planned_segment *segment = vector_last(&plan->segments);

    if (run.start - (segment->extent.start + segment->stored) > max_hole) {
        end_segment(plan, run.start);
        begin_segment(plan, segment->mapping, run.start);
        segment = vector_last(&plan->segments);
    }
    segment->stored = run.end - segment->extent.start;
    plan->to_copy += run.end - run.start;
    vector_push(&plan->runs, (struct planned_run){run, plan->segments.count - 1});
}

static bool allows(const struct planner *planner, unsigned bit)
{
    return planner->filter >> bit & 1;
}

static bool is_filtered_out(const struct planner *planner, struct residence residence,
                            const struct mapping *mapping)
{
    if (residence.is_huge)
        return !allows(planner, mapping->shared ? FILTER_HUGE_SHARED : FILTER_HUGE_PRIVATE);
    if (residence.backing == BACKING_SHARED)
        return !allows(planner, BACKING_SHARED);
    return !allows(planner, BACKING_PRIVATE) && strcmp(mapping->path, "[vdso]") != 0;
}

/* Its build id is there, by which a reader knows the file. */
static bool begins_with_header(const struct planner *planner, const struct mapping *mapping)
{
    char magic[SELFMAG];

    return allows(planner, FILTER_HEADERS) && mapping->offset == 0 && mapping->readable &&
           !mapping->shared && snapshot_read(planner->snapshot, mapping->start, magic, SELFMAG) &&
           memcmp(magic, ELFMAG, SELFMAG) == 0;
}

static void add_own_pages(struct planner *planner, const struct mapping *mapping, remote_addr from,
                          uint64_t max_hole)
{
    for (struct extent run; run = pages_next(planner->pages, mapping, from), run.start < run.end;
         from = run.end)
        add_run(&planner->plan, run, max_hole);
}

/* A reader takes what a segment lacks from the file, and a hole for zeros. */
static void plan_file(struct planner *planner, const struct mapping *mapping,
                      struct residence residence)
{
    remote_addr from = mapping->start;

    begin_segment(&planner->plan, mapping, from);
    if (allows(planner, residence.backing))
        from = mapping->end;
    else if (begins_with_header(planner, mapping))
        from += (uint64_t)getpagesize();
    if (from > mapping->start)
        add_run(&planner->plan, (struct extent){mapping->start, from}, 0);
    if (!is_filtered_out(planner, residence, mapping))
        add_own_pages(planner, mapping, from, 0);
    end_segment(&planner->plan, mapping->end);
}

static void plan_zero_filled(struct planner *planner, const struct mapping *mapping)
{
    begin_segment(&planner->plan, mapping, mapping->start);
    add_own_pages(planner, mapping, mapping->start, MAX_HOLE);

    struct planned_segment *last = vector_last(&planner->plan.segments);
    if (mapping->readable && mapping->end - last->extent.start - last->stored <= MAX_HOLE)
        last->stored = mapping->end - last->extent.start;
    end_segment(&planner->plan, mapping->end);
}

/* What is left out has no segment, so that a debugger does not show it as zeros. */
static uint32_t plan_mapping(struct planner *planner, const struct mapping *mapping)
{
    struct residence residence = pages_residence(planner->pages, mapping);

    if (residence.backing == BACKING_DEVICE)
        return 0;
    if (residence.is_withheld) {
        planner->plan.withheld += mapping->end - mapping->start;
        return MAPPING_WITHHELD;
    }
    if (residence.backing == BACKING_PRIVATE_FILE || residence.backing == BACKING_SHARED_FILE) {
        plan_file(planner, mapping, residence);
        return 0;
    }
    if (is_filtered_out(planner, residence, mapping))
        return 0;
    plan_zero_filled(planner, mapping);
    return MAPPING_ZERO_FILLED;
}

struct core_plan core_plan_make(struct snapshot *snapshot, struct pages *pages)
{
    struct planner planner = {snapshot, pages, DEFAULT_FILTER};
    auto_buffer struct buffer filter = {0};

    if (proc_read(snapshot->live_tid, "coredump_filter", &filter) && filter.length > 0)
        planner.filter = strtoul(buffer_text(&filter), NULL, 16);
    vector_each(mapping, &snapshot->maps.mappings) {
        uint32_t flags = plan_mapping(&planner, mapping);
        vector_push(&planner.plan.mapping_flags, flags | mapping->readable * MAPPING_READABLE |
                                                     mapping->writable * MAPPING_WRITABLE |
                                                     mapping->executable * MAPPING_EXECUTABLE |
                                                     mapping->shared * MAPPING_SHARED);
    }
    return planner.plan;
}

void core_plan_free(struct core_plan *plan)
{
    vector_free(&plan->segments);
    vector_free(&plan->runs);
    vector_free(&plan->mapping_flags);
}
