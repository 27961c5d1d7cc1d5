#include "heap/verdict.h"

static int compare_groups(const void *left, const void *right)
{
    const struct heap_group *a = left, *b = right;

    return COMPARE(a->fate, b->fate)
               ?: COMPARE(b->amount.bytes, a->amount.bytes) ?: COMPARE(a->origin, b->origin);
}

static void add_group(struct heap_verdict *verdict, struct heap_group group, double seconds)
{
    if (group.amount.blocks == 0)
        return;
    group.rate = seconds > 0 ? (double)group.amount.bytes / seconds : 0;
    verdict->totals[group.fate].bytes += group.amount.bytes;
    verdict->totals[group.fate].blocks += group.amount.blocks;
    verdict->group_counts[group.fate]++;
    vector_push(&verdict->groups, group);
}

/* What a stack has lost does not make the rest of its blocks grow. */
static void add_origin(struct heap_verdict *verdict, const struct tracked_heap *heap,
                       const struct origin_record *origin, const struct tally *tally)
{
    bool grows = origin_is_growing(&heap->origins, origin);
    bool rest_grows = grows && tally->kept.bytes > tally->lost.bytes;
    double seconds = (double)(heap->origins.latest - origin->first_seen) / SECOND;
    struct heap_group group = {FATE_LOST, tally->lost, .origin = origin->id,
                               .is_mapping = origin->is_mapping};

    add_group(verdict, group, grows && tally->lost.blocks > 1 ? seconds : 0);
    group.fate = rest_grows ? FATE_GROWING : FATE_STEADY;
    group.amount = tally->kept;
    group.root = tally->root;
    add_group(verdict, group, rest_grows ? seconds : 0);
}

static void keep_largest(struct heap_verdict *verdict, const size_t limits[FATES])
{
    size_t counts[FATES] = {0}, kept = 0;

    vector_sort(&verdict->groups, compare_groups);
    vector_each(group, &verdict->groups)
        if (counts[group->fate]++ < limits[group->fate])
            verdict->groups.items[kept++] = *group;
    verdict->groups.count = kept;
}

static char *name_global(struct objects *objects, remote_addr address)
{
    struct object_place place;

    if (!objects_find(objects, address, &place))
        return NULL;
    return place.symbol
               ? xstrdup(place.symbol)
               : xasprintf("%s+%#llx", basename(place.path), (unsigned long long)place.offset);
}

struct heap_verdict *verdict_new(struct tracked_heap *heap, struct snapshot *snapshot,
                                 struct unwinder *unwinder, const size_t limits[FATES])
{
    struct heap_verdict *verdict = NEW(struct heap_verdict);
    auto_buffer struct buffer name = {0};

    *verdict = (struct heap_verdict){heap->pid,
                                     .has_older = heap->has_older,
                                     .has_gaps = heap->has_gaps,
                                     .interval = heap->listener->interval,
                                     .duration = clock_now() - heap->began,
                                     .allocations = heap->allocations};
    proc_read_comm(heap->pid, &name);
    snprintf(verdict->name, sizeof verdict->name, "%s", buffer_text(&name));

    struct layout layout = layout_make(heap, snapshot);
    auto_free struct tally *tallies = heap_reach(heap, &layout);
    map_each(const struct origin_record, origin, &heap->origins.by_hash)
        add_origin(verdict, heap, origin, &tallies[origin->id]);
    keep_largest(verdict, limits);
    vector_each(group, &verdict->groups) {
        group->stack =
            names_stack(&heap->names, unwinder, snapshot,
                        origins_get(&heap->origins, group->origin), heap->listener->depth);
        if (group->fate != FATE_LOST && group->root.kind == ROOT_GLOBAL)
            group->root_name = name_global(layout.objects, group->root.address);
    }
    layout_free(&layout);
    return verdict;
}

void verdict_free(struct heap_verdict *verdict)
{
    vector_each(group, &verdict->groups) {
        free(group->root_name);
        free(group->stack);
    }
    vector_free(&verdict->groups);
    free(verdict);
}
