#include "inspect/memory/referrers.h"

#include "arch/core.h"
#include "inspect/memory/scan.h"

/* A rank is one of these, plus the number of steps to there. Lower is better. */
enum {
    RANK_GLOBAL = 0,
    RANK_THREAD = 1 << 20,
    RANK_LOOSE_END = 2 << 20,
    RANK_LEFTOVER, /* a thread's pointer into the middle of a block, as most are that stacks retain
                    */
    RANK_NONE,
};

/* From one holder to another. */
struct link {
    struct holder *from, *to;
    remote_addr address;
    uint64_t value;
};

typedef VECTOR(struct holder *) holder_list;

struct search {
    struct scan scan;
    struct referrers *referrers;
    struct places *places;
    const struct referrer_query *query;
    void (*take)(struct search *search, struct place place, uint64_t value);

    unsigned level;
    struct map holders;         /* by the ends of their extents */
    holder_list sought, coming; /* at this level, by those ends; and at the next */
    VECTOR(struct link) links;
};

static struct holder *holder_for(struct search *search, struct extent extent, bool is_guess)
{
    struct holder *holder = map_get(&search->holders, extent.end);

    if (holder)
        return holder;
    holder = ARENA_NEW(&search->referrers->holders, struct holder);
    *holder = (struct holder){extent, is_guess, .level = search->level, .rank = RANK_NONE};
    map_put(&search->holders, extent.end, holder);
    vector_push(&search->coming, holder);
    return holder;
}

/* malloc's own pointers to the next chunk lead to the last word of a block. A way back through the
 * target explains nothing. */
static struct holder *holder_at(struct search *search, const struct place *place)
{
    struct extent owner = place->owner;

    if (place->is_stale)
        return NULL;
    if (place->kind == PLACE_HEAP_BLOCK && extent_compare(search->query->target, owner) != 0)
        return holder_for(
            search, (struct extent){owner.start, owner.end - search->scan.snapshot->abi->word_size},
            false);
    if (place->kind != PLACE_MAPPING)
        return NULL;
    if (search->level == 0 && search->query->has_offset) {
        remote_addr object = place->address - search->query->offset;
        return holder_for(search, (struct extent){object, object + 1}, false);
    }
    return holder_for(search, (struct extent){owner.start, place->address + 1}, true);
}

/* An object may lie inside a larger block, but cannot begin before it. It can span mappings. */
static bool has_room_for_object(const struct search *search, const struct place *place)
{
    uint64_t offset = search->query->offset;

    if (place->kind == PLACE_REGISTER)
        return false;
    if (place->kind == PLACE_MAPPING || (place->kind == PLACE_GLOBAL && !place->global.symbol))
        return offset <= place->address &&
               maps_find(&search->scan.snapshot->maps, place->address - offset);
    return offset <= place->address - place->owner.start;
}

static void take_direct(struct search *search, struct place place, uint64_t value)
{
    struct referrers *referrers = search->referrers;

    if (search->query->has_offset && !has_room_for_object(search, &place))
        return;
    if (referrers->count++ < MAX_REFERENCES)
        vector_push(&referrers->direct,
                    (struct reference){
                        place, value, search->query->depth > 1 ? holder_at(search, &place) : NULL});
}

static void offer(struct holder *holder, unsigned rank, struct reference reference)
{
    bool is_exact =
        reference.value == holder->extent.start && holder->next.value != reference.value;

    if (rank < holder->rank || (rank == holder->rank && is_exact)) {
        holder->rank = rank;
        holder->next = reference;
    }
}

static void add_link(struct search *search, struct holder *to, struct place place, uint64_t value)
{
    if (search->links.count == MAX_REFERENCES) {
        search->referrers->is_incomplete = true;
        return;
    }

    struct holder *from = holder_at(search, &place);
    if (from && from != to)
        vector_push(&search->links, (struct link){from, to, place.address, value});
    if (from && from->level == search->level)
        offer(to, RANK_LOOSE_END, (struct reference){place, value, from});
}

static int compare_to_holder(const void *value, const void *holder)
{
    return extent_compare(*(const uint64_t *)value, (*(struct holder *const *)holder)->extent);
}

/* NULL if a pointer with this value is of no interest. */
static struct holder *sought_holder(const struct search *search, uint64_t value)
{
    struct holder *const *found = vector_search(&search->sought, &value, compare_to_holder);

    return found && value >= (*found)->guess.start && value != search->query->target ? *found
                                                                                     : NULL;
}

/* The links of a guess wait until the pass has shown which pointers are the nearest. */
static void take_further(struct search *search, struct place place, uint64_t value)
{
    struct holder *to = sought_holder(search, value);

    if (!to || place.is_stale)
        return;
    if (to->is_guess && place.address >= value && place.address < to->extent.end)
        return; /* it points to itself */
    if (to->is_guess && value > to->guess.start) {
        to->guess = (struct guess){value};
        to->rank = RANK_NONE;
        to->next = (struct reference){0};
    }

    bool is_to_start = to->is_guess || value == to->extent.start;
    if (place.kind == PLACE_GLOBAL)
        offer(to, RANK_GLOBAL, (struct reference){place, value});
    else if (place.kind != PLACE_HEAP_BLOCK && place.kind != PLACE_MAPPING)
        offer(to, is_to_start ? RANK_THREAD : RANK_LEFTOVER, (struct reference){place, value});
    else if (!to->is_guess)
        add_link(search, to, place, value);
    else if (to->guess.count < COUNT_OF(to->guess.referrers))
        to->guess.referrers[to->guess.count++] = place.address;
}

/* With no pointer to between them, two guesses are parts of one object. */
static void settle_guesses(struct search *search)
{
    const struct holder *before = NULL;

    vector_each(sought, &search->sought) {
        struct holder *holder = *sought;
        if (holder->is_guess && holder->guess.start == 0 && before && before->is_guess &&
            before->extent.end == holder->extent.start) {
            holder->guess = before->guess;
            holder->rank = before->rank;
            holder->next = before->next;
        }
        for (size_t i = 0; i < holder->guess.count && holder->rank != RANK_GLOBAL; i++)
            add_link(search, holder, places_find(search->places, holder->guess.referrers[i]),
                     holder->guess.start);
        before = holder;
    }
}

static void on_found(struct scan *scan, remote_addr address, uint64_t value)
{
    struct search *search = CONTAINER_OF(scan, struct search, scan);

    if (search->level == 0 && search->referrers->count >= MAX_REFERENCES &&
        !search->query->has_offset)
        search->referrers->count++;
    else if (search->level == 0 || sought_holder(search, value))
        search->take(search, places_find(search->places, address), value);
}

static bool scan_all(struct search *search, struct extent values)
{
    search->scan.values = values;
    if (!scan_memory(&search->scan))
        return false;
    vector_each(thread, &search->scan.snapshot->threads) {
        const struct innermost_frame *frame = &thread->frame;
        for (unsigned i = 0; i < arch_register_numbers(frame->abi).count; i++)
            if (is_known(&frame->registers, i) &&
                extent_compare(frame->registers.values[i], values) == 0)
                search->take(search,
                             (struct place){PLACE_REGISTER, .thread = thread,
                                            .register_name = arch_register_name(frame->abi, i)},
                             frame->registers.values[i]);
    }
    return true;
}

/* Links were found going outwards, so taking them backwards settles most in one round. */
static void spread_ranks(struct search *search)
{
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = search->links.count; i-- > 0;) {
            const struct link *link = &search->links.items[i];
            if (link->from->rank >= RANK_LOOSE_END || link->from->rank + 1 >= link->to->rank)
                continue;
            offer(link->to, link->from->rank + 1,
                  (struct reference){places_find(search->places, link->address), link->value,
                                     link->from});
            changed = true;
        }
    }
}

static bool all_reach_globals(const struct referrers *referrers)
{
    vector_each(reference, &referrers->direct)
        if (reference->holder && reference->holder->rank >= RANK_THREAD)
            return false;
    return true;
}

static int compare_holders(const void *a, const void *b)
{
    return COMPARE((*(struct holder *const *)a)->extent.end,
                   (*(struct holder *const *)b)->extent.end);
}

/* Returns all that they span. A guess reaches back only to the holder before it. */
static struct extent begin_level(struct search *search)
{
    remote_addr covered = 0;

    vector_free(&search->sought);
    search->sought = search->coming;
    search->coming = (holder_list){0};
    vector_sort(&search->sought, compare_holders);
    vector_each(holder, &search->sought) {
        if ((*holder)->is_guess)
            (*holder)->extent.start = MAX((*holder)->extent.start, covered);
        covered = (*holder)->extent.end;
    }
    return (struct extent){search->sought.items[0]->extent.start, covered};
}

static bool follow_holders(struct search *search)
{
    search->take = take_further;
    while (++search->level < search->query->depth && search->coming.count > 0 &&
           !all_reach_globals(search->referrers)) {
        if (!scan_all(search, begin_level(search)))
            return false;
        settle_guesses(search);
        spread_ranks(search);
    }
    return true;
}

static int compare_references(const void *left, const void *right)
{
    const struct place *a = left, *b = right;
    bool in_registers = a->kind == PLACE_REGISTER && b->kind == PLACE_REGISTER;

    if (in_registers)
        return COMPARE(a->thread, b->thread) ?: strcmp(a->register_name, b->register_name);
    return COMPARE(a->is_stale, b->is_stale)
               ?: COMPARE(a->kind == PLACE_REGISTER, b->kind == PLACE_REGISTER) ?: COMPARE(a->address, b->address);
}

bool referrers_find(struct referrers *referrers, struct places *places,
                    const struct referrer_query *query)
{
    struct search search = {
        {places->snapshot, .found = on_found, .is_cancelled = query->is_cancelled},
        referrers,
        places,
        query,
        take_direct};

    *referrers = (struct referrers){0};

    bool finished = scan_all(&search, (struct extent){query->target, query->target + 1}) &&
                    follow_holders(&search);
    vector_sort(&referrers->direct, compare_references);
    map_free(&search.holders);
    vector_free(&search.sought);
    vector_free(&search.coming);
    vector_free(&search.links);
    return finished;
}

void referrers_free(struct referrers *referrers)
{
    vector_free(&referrers->direct);
    arena_free(&referrers->holders);
}
