#include "inspect/memory/places.h"

#include "arch/core.h"
#include "inspect/stacks.h"

/* glibc's record of a thread has the values of its keys, and the argument that it began with. */
enum { THREAD_RECORD_WORDS = 288, MAX_FRAMES = 1 << 16 };

struct unwinder *places_new_unwinder(void)
{
    return unwinder_new(
        &(struct unwinder_options){.frame_limit = MAX_FRAMES, .sources = true, .bare_names = true});
}

struct places places_open(struct snapshot *snapshot, struct unwinder *unwinder)
{
    struct objects *objects = objects_new(snapshot);

    return (struct places){snapshot, objects, blocks_new(snapshot, objects), unwinder};
}

void places_close(struct places *places)
{
    map_each(struct stack, stack, &places->stacks)
        free(stack);
    map_free(&places->stacks);
    blocks_free(places->blocks);
    objects_free(places->objects);
}

static bool holds(const struct mapping *mapping, remote_addr address)
{
    return address >= mapping->start && address < mapping->end;
}

static const struct stack *stack_of(struct places *places, const struct snapshot_thread *thread)
{
    uint64_t index = (uint64_t)(thread - places->snapshot->threads.items);

    if (!map_get(&places->stacks, index))
        map_put(&places->stacks, index, snapshot_stack(places->unwinder, places->snapshot, thread));
    return map_get(&places->stacks, index);
}

static bool find_frame(struct places *places, const struct snapshot_thread *thread,
                       struct place *place)
{
    const struct stack *stack = stack_of(places, thread);

    for (size_t i = 0; i + 1 < stack->count; i++) {
        struct extent frame = {stack->frames[i].stack_pointer, stack->frames[i + 1].stack_pointer};
        if (!holds(place->mapping, frame.start) || !holds(place->mapping, frame.end))
            continue;
        if (i == 0)
            frame.start -= thread->frame.abi == abis ? arch_red_zone : 0;
        if (extent_compare(place->address, frame) == 0) {
            *place = (struct place){PLACE_STACK,
                                    false,
                                    place->address,
                                    frame,
                                    place->mapping,
                                    .thread = thread,
                                    .frame = &stack->frames[i],
                                    .frame_number = i};
            return true;
        }
    }
    return false;
}

/* The mapping that a thread was given for a stack has its record at the top. It may be running on
 * another, for a signal or a coroutine. */
static bool is_own_stack(const struct snapshot *snapshot, const struct snapshot_thread *thread,
                         const struct mapping *mapping)
{
    const struct mapping *below = maps_find(&snapshot->maps, mapping->start - 1);

    if (strcmp(mapping->path, "[stack]") == 0)
        return thread->tid == snapshot->pid;
    if (thread->thread_pointer == 0)
        return holds(mapping, frame_stack_pointer(&thread->frame)) && below && !below->writable &&
               below->inode == 0;
    return thread->tid != snapshot->pid && holds(mapping, thread->thread_pointer);
}

static bool find_in_frames(struct places *places, struct place *place)
{
    vector_each(thread, &places->snapshot->threads)
        if ((holds(place->mapping, frame_stack_pointer(&thread->frame)) ||
             is_own_stack(places->snapshot, thread, place->mapping)) &&
            find_frame(places, thread, place))
            return true;
    return false;
}

static bool find_thread_local(struct places *places, struct place *place)
{
    uint64_t variables = objects_thread_local_size(places->objects);
    uint64_t record = THREAD_RECORD_WORDS * (uint64_t)places->snapshot->abi->word_size;

    vector_each(thread, &places->snapshot->threads) {
        remote_addr pointer = thread->thread_pointer;
        struct extent locals =
            arch_thread_locals_lie_below
                ? (struct extent){pointer - variables, pointer + record}
                : (struct extent){pointer - record, pointer + 2 * sizeof pointer + variables};
        if (holds(place->mapping, pointer) && extent_compare(place->address, locals) == 0) {
            *place = (struct place){PLACE_THREAD_LOCAL, false,           place->address, locals,
                                    place->mapping,     .thread = thread};
            return true;
        }
    }
    return false;
}

/* With no guard between them, several stacks and other memory can be one mapping. The address is
 * then in that of the first thread whose record lies above it. */
static bool find_in_stacks(struct places *places, struct place *place)
{
    const struct snapshot_thread *owner = NULL;

    vector_each(thread, &places->snapshot->threads) {
        bool has_record = holds(place->mapping, thread->thread_pointer);
        if (is_own_stack(places->snapshot, thread, place->mapping) &&
            (!has_record || thread->thread_pointer > place->address) &&
            (!owner || thread->thread_pointer < owner->thread_pointer))
            owner = thread;
    }
    if (!owner)
        return false;
    place->kind = PLACE_STACK;
    place->thread = owner;
    place->is_stale = holds(place->mapping, frame_stack_pointer(&owner->frame)) &&
                      place->address < frame_stack_pointer(&owner->frame) - arch_red_zone;
    return true;
}

static bool find_global(struct places *places, struct place *place)
{
    struct object_place global;

    if (!objects_find(places->objects, place->address, &global))
        return false;
    place->kind = PLACE_GLOBAL;
    place->global = global;
    if (global.symbol)
        place->owner = (struct extent){place->address - global.offset,
                                       place->address - global.offset + global.size};
    return true;
}

static bool find_block(struct places *places, struct place *place)
{
    struct heap_block block;

    if (!blocks_find(places->blocks, place->address, &block))
        return false;
    place->kind = PLACE_HEAP_BLOCK;
    place->owner = (struct extent){block.start, block.start + block.size};
    place->is_stale = block.is_free;
    return true;
}

struct place places_find(struct places *places, remote_addr address)
{
    const struct mapping *mapping = maps_find(&places->snapshot->maps, address);

    if (!mapping)
        return (struct place){PLACE_UNMAPPED, .address = address};

    struct place place = {PLACE_MAPPING, false,         address, {mapping->start, mapping->end},
                          mapping,       .thread = NULL};
    (void)(find_in_frames(places, &place) || find_global(places, &place) ||
           find_block(places, &place) || find_thread_local(places, &place) ||
           find_in_stacks(places, &place));
    return place;
}
