#include "heap/reach.h"

#include "arch/core.h"
#include "base/text.h"
#include "inspect/memory/scan.h"
#include "proc/memory.h"

enum {
    CACHED_PAGES = 256,
    PAGES_AT_ONCE = 32,
    LARGE_NODE = 64 * MIN_PAGE_SIZE, /* may be sparse */
    THREAD_RECORD_WORDS = 288,       /* glibc's has the values of the thread's keys */
    CHUNK_ALIGNMENT = 16,
    REACHED = 1, /* in a node's freed_by */
};

typedef VECTOR(uint32_t) index_list;

struct reach {
    const struct tracked_heap *heap;
    struct layout *layout;
    size_t word;
    struct extent values; /* that can point into a node */
    struct tally *tallies;
    struct root root;
    index_list unscanned; /* of nodes */

    /* Most nodes are small, and near one that was read lately or soon will be. */
    remote_addr wanted_to;
    remote_addr cached[CACHED_PAGES];
    uint8_t (*pages)[MIN_PAGE_SIZE];
};

static void add_node(const struct reach *reach, struct amount *amount, const struct block *node)
{
    bool is_certain = origins_get(&reach->heap->origins, node->origin)->is_mapping;
    uint64_t bytes = is_certain ? node->size : heap_weight(reach->heap, node->size);

    amount->bytes += bytes;
    amount->blocks += node->size > 0 ? (double)bytes / (double)node->size : 1;
}

static bool is_same_root(struct root a, struct root b)
{
    return a.kind == b.kind && (a.kind != ROOT_GLOBAL || a.address == b.address);
}

/* The root that keeps the most is found by a majority vote. */
static void mark(struct reach *reach, struct block *node)
{
    struct tally *tally = &reach->tallies[node->origin];
    int64_t votes = (int64_t)node->size + 1;

    node->freed_by = REACHED;
    vector_push(&reach->unscanned, (uint32_t)(node - reach->layout->nodes.items));
    if (node->origin == 0)
        return;
    add_node(reach, &tally->kept, node);
    tally->lead += is_same_root(tally->root, reach->root) ? votes : -votes;
    if (tally->lead < 0) {
        tally->root = reach->root;
        tally->lead = -tally->lead;
    }
}

static struct block *unreached_node_at(const struct reach *reach, uint64_t value)
{
    struct block *node = layout_node_at(reach->layout, value);

    return node && node->freed_by != REACHED ? node : NULL;
}

/* glibc knows a free chunk by its header, whose first word is the last of the block before. */
static bool is_free_chunk(const struct reach *reach, const struct block *node, uint64_t value)
{
    remote_addr next = value + 2 * reach->word;
    struct heap_block chunk;

    return value != node->address && next % CHUNK_ALIGNMENT == 0 &&
           value + reach->word >= node->address + node->size &&
           blocks_find(reach->layout->chunks, next, &chunk) && chunk.start == next && chunk.is_free;
}

/* It reads ahead towards the end of what is being scanned, or is to be next. */
static const uint8_t *page_at(struct reach *reach, remote_addr start, remote_addr end)
{
    struct snapshot *snapshot = reach->layout->snapshot;
    size_t slot = start / MIN_PAGE_SIZE % CACHED_PAGES;

    if (reach->cached[slot] == start)
        return reach->pages[slot];

    size_t wanted = MIN(align_up(end - start, MIN_PAGE_SIZE) / MIN_PAGE_SIZE,
                        MIN(PAGES_AT_ONCE, CACHED_PAGES - slot));
    size_t count =
        snapshot->read(snapshot, start, reach->pages[slot], wanted * MIN_PAGE_SIZE) / MIN_PAGE_SIZE;
    if (count == 0)
        memset(reach->pages[slot], 0, MIN_PAGE_SIZE);
    for (size_t i = 0; i < MAX(count, 1); i++)
        reach->cached[slot + i] = start + i * MIN_PAGE_SIZE;
    return reach->pages[slot];
}

/* Moves the start of the extent past the next pointer to a node that has not been reached, and
 * returns that; or NULL. */
static struct block *next_pointer(struct reach *reach, struct extent *rest)
{
    size_t word = reach->word;
    uint64_t lowest = reach->values.start, span = reach->values.end - lowest;

    for (remote_addr at = align_up(rest->start, word); at + word <= rest->end;) {
        remote_addr base = at - at % MIN_PAGE_SIZE, end = MIN(base + MIN_PAGE_SIZE, rest->end);
        const uint8_t *page = page_at(reach, base, MAX(rest->end, reach->wanted_to));

        for (; at + word <= end; at += word) {
            const void *bytes = page + (at - base);
            uint64_t value =
                word == sizeof value ? *(const uint64_t *)bytes : *(const uint32_t *)bytes;
            struct block *node = value - lowest < span ? unreached_node_at(reach, value) : NULL;
            if (node && !is_free_chunk(reach, node, value)) {
                rest->start = at + word;
                return node;
            }
        }
    }
    return NULL;
}

/* Takes the next part that may hold data off the rest. Reading a page that was never touched would
 * make the kernel allocate it. */
static bool take_data(const struct reach *reach, struct extent *rest, struct extent *data)
{
    if (rest->start >= rest->end)
        return false;
    *data = rest->end - rest->start < LARGE_NODE
                ? *rest
                : snapshot_next_data(reach->layout->snapshot, *rest);
    *data = (struct extent){MAX(data->start, rest->start), MIN(data->end, rest->end)};
    rest->start = data->end;
    return data->start < data->end;
}

static int compare_indices(const void *left, const void *right)
{
    return COMPARE(*(const uint32_t *)left, *(const uint32_t *)right);
}

/* Scans the first of some nodes, and those that follow it closely. Returns how many that is. */
static size_t scan_run(struct reach *reach, const uint32_t *indices, size_t count)
{
    const struct block *nodes = reach->layout->nodes.items;
    size_t length = 1;

    for (; length < count && nodes[indices[length]].size < LARGE_NODE; length++) {
        const struct block *before = &nodes[indices[length - 1]], *node = &nodes[indices[length]];
        if (before->size >= LARGE_NODE ||
            node->address > before->address + before->size + MIN_PAGE_SIZE)
            break;
        reach->wanted_to = node->address + node->size;
    }
    for (size_t i = 0; i < length; i++) {
        const struct block *node = &nodes[indices[i]];
        struct extent rest = {node->address, node->address + node->size};

        for (struct extent data; take_data(reach, &rest, &data);)
            for (struct block *found; (found = next_pointer(reach, &data));)
                mark(reach, found);
    }
    reach->wanted_to = 0;
    return length;
}

/* Breadth first, and each level in order of address, so that neighbours are read together. */
static void follow(struct reach *reach, struct block *first, struct root root)
{
    reach->root = root;
    mark(reach, first);
    while (reach->unscanned.count > 0) {
        index_list level = reach->unscanned;

        reach->unscanned = (index_list){0};
        vector_sort(&level, compare_indices);
        for (size_t done = 0; done < level.count;)
            done += scan_run(reach, level.items + done, level.count - done);
        vector_free(&level);
    }
}

static void scan_roots(struct reach *reach, struct extent rest, enum root_kind kind)
{
    for (struct extent gap; (gap = layout_next_gap(reach->layout, rest, kind >= ROOT_OLDER)).end;) {
        rest.start = gap.end;
        for (struct extent data; take_data(reach, &gap, &data);)
            for (struct block *found; (found = next_pointer(reach, &data));)
                follow(reach, found, (struct root){kind, data.start - reach->word});
    }
}

/* A shared file is not the program's memory, and neither is our agent's. */
static bool may_hold_pointers(const struct mapping *mapping)
{
    if (mapping->shared)
        return starts_with(mapping->path, "/dev/zero");
    return mapping->writable ||
           (mapping->readable && mapping->path[0] == '\0' && !mapping->executable);
}

static void scan_mappings(struct reach *reach, enum root_kind kind)
{
    vector_each(mapping, &reach->layout->snapshot->maps.mappings) {
        if (!may_hold_pointers(mapping))
            continue;

        remote_addr object_end = objects_end(reach->layout->objects, mapping->start);
        remote_addr border = MIN(MAX(object_end, mapping->start), mapping->end);
        scan_roots(reach,
                   kind == ROOT_GLOBAL ? (struct extent){mapping->start, border}
                                       : (struct extent){border, mapping->end},
                   kind);
    }
}

static struct extent thread_locals(const struct reach *reach, remote_addr pointer)
{
    uint64_t variables = objects_thread_local_size(reach->layout->objects);
    uint64_t record = THREAD_RECORD_WORDS * reach->word;
    const struct mapping *mapping = maps_find(&reach->layout->snapshot->maps, pointer);

    if (!mapping)
        return (struct extent){0};

    uint64_t below = arch_thread_locals_lie_below ? variables : record;
    uint64_t above = arch_thread_locals_lie_below ? record : variables + 2 * reach->word;
    return (struct extent){pointer - MIN(below, pointer - mapping->start),
                           MIN(pointer + above, mapping->end)};
}

static void follow_register(struct reach *reach, uint64_t value)
{
    struct block *node = unreached_node_at(reach, value);

    if (node)
        follow(reach, node, (struct root){ROOT_REGISTER});
}

static void scan_threads(struct reach *reach)
{
    const struct tracked_heap *heap = reach->heap;

    vector_each(thread, &heap->threads)
        scan_roots(reach, thread_locals(reach, thread->thread_pointer), ROOT_THREAD_LOCAL);
    vector_each(thread, &heap->threads)
        scan_roots(reach, layout_used_stack(reach->layout, thread), ROOT_STACK);
    vector_each(thread, &heap->threads) {
        for (unsigned i = 0; i < MAX_FRAME_REGISTERS; i++)
            if (is_known(&thread->frame.registers, i))
                follow_register(reach, thread->frame.registers.values[i]);
        follow_register(reach, thread->thread_pointer);
    }
}

/* A block that sampling alone has left out is no root: it may be the link to a lost one. */
static void scan_all(struct reach *reach)
{
    const struct tracked_heap *heap = reach->heap;
    enum root_kind rest = heap->has_older ? ROOT_OLDER : ROOT_OTHER;

    scan_mappings(reach, ROOT_GLOBAL);
    scan_threads(reach);
    scan_mappings(reach, rest);
    if (!heap->has_older && !heap->is_resizing)
        return;
    vector_each(node, &reach->layout->nodes)
        if (node->origin == 0 && node->freed_by != REACHED)
            follow(reach, node, (struct root){rest});
}

struct tally *heap_reach(const struct tracked_heap *heap, struct layout *layout)
{
    struct tally *tallies = xcalloc(heap->origins.by_id.count + 1, sizeof *tallies);

    if (layout->nodes.count == 0)
        return tallies;

    const struct block *last = vector_last(&layout->nodes);
    struct reach reach = {heap,
                          layout,
                          layout->snapshot->abi->word_size,
                          {layout->nodes.items->address, last->address + last->size + 1},
                          tallies,
                          .pages = memory_new_buffer((size_t)CACHED_PAGES * MIN_PAGE_SIZE)};
    scan_all(&reach);
    vector_each(node, &layout->nodes)
        if (node->origin != 0 && node->freed_by != REACHED)
            add_node(&reach, &tallies[node->origin].lost, node);
    free(reach.pages);
    return tallies;
}
