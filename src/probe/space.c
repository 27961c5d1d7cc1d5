#include "probe/space.h"

#include "proc/memory.h"

struct space *space_new(pid_t tid)
{
    struct space *space = NEW(struct space);

    space->references = 1;
    space->memory = memory_open(tid);
    return space;
}

struct space *space_share(struct space *space)
{
    if (space)
        space->references++;
    return space;
}

void breakpoint_forget_sites(struct breakpoint *breakpoint)
{
    map_each(struct call_site, site, &breakpoint->sites)
        free(site);
    map_free(&breakpoint->sites);
    breakpoint->sites = (struct map){0};
}

static void breakpoint_free(struct breakpoint *breakpoint)
{
    breakpoint_forget_sites(breakpoint);
    free(breakpoint->jumps);
    vector_free(&breakpoint->targets);
    free(breakpoint->displaced);
    free(breakpoint);
}

void space_release(struct space *space)
{
    if (!space || --space->references > 0)
        return;
    map_each(struct breakpoint, breakpoint, &space->breakpoints)
        breakpoint_free(breakpoint);
    vector_each(object, &space->objects)
        image_release(object->image);
    map_free(&space->breakpoints);
    map_free(&space->slots);
    map_free(&space->goroutines);
    vector_free(&space->objects);
    allocators_release(space->heap);
    vector_free(&space->allocator_code);
    vector_free(&space->areas);
    vector_free(&space->free_slots);
    cleanup_close(&space->memory);
    free(space);
}

static bool object_has_code_at(const struct object *object, remote_addr address)
{
    if (!object->image)
        return address >= object->start && address < object->end;
    vector_each(segment, &object->image->segments)
        if (segment->executable && address - object->bias - segment->address < segment->size)
            return true;
    return false;
}

struct object *space_object_at(const struct space *space, remote_addr address)
{
    vector_each(object, &space->objects)
        if (object_has_code_at(object, address))
            return object;
    return NULL;
}

struct object *space_find_object(const struct space *space, remote_addr dynamic)
{
    vector_each(object, &space->objects)
        if (object->dynamic == dynamic)
            return object;
    return NULL;
}

const struct mapping *object_mapping(const struct object *object, const struct maps *maps)
{
    const struct segment *first = object->image->segments.items;

    return first ? maps_find(maps, object->bias + first->address) : NULL;
}

struct breakpoint *breakpoint_find(const struct space *space, remote_addr address)
{
    return map_get(&space->breakpoints, address);
}

uint64_t space_read_word(const struct space *space, remote_addr address)
{
    uint64_t word = 0;

    memory_peek(space->memory, address, &word, space->abi->word_size);
    return word;
}

bool space_has_trap_at(const struct space *space, remote_addr address)
{
    uint8_t bytes[MAX_BREAKPOINT_LENGTH];

    return memory_peek(space->memory, address, bytes, arch_breakpoint.length) ==
               arch_breakpoint.length &&
           memcmp(bytes, arch_breakpoint.bytes, arch_breakpoint.length) == 0;
}

struct breakpoint *breakpoint_plant(struct space *space, remote_addr address)
{
    struct breakpoint *breakpoint = breakpoint_find(space, address);
    size_t length = arch_breakpoint.length;
    uint8_t original[MAX_BREAKPOINT_LENGTH];

    if (space->shortcut)
        space->shortcut->make_way(space->shortcut, address);
    if (breakpoint)
        return breakpoint->planted ? breakpoint : NULL;
    if (space->withdrawn || !space_object_at(space, address) ||
        memory_peek(space->memory, address, original, length) != length ||
        memcmp(original, arch_breakpoint.bytes, length) == 0 ||
        !memory_poke(space->memory, address, arch_breakpoint.bytes, length))
        return NULL;

    breakpoint = NEW(struct breakpoint);
    *breakpoint =
        (struct breakpoint){.address = address, .planted = true, .changed_at = ++space->changes};
    memcpy(breakpoint->original, original, length);
    map_put(&space->breakpoints, address, breakpoint);
    return breakpoint;
}

/* The object may have been unmapped a moment ago, and something else put there. */
static void restore_original(const struct space *space, const struct breakpoint *breakpoint)
{
    if (space_has_trap_at(space, breakpoint->address))
        memory_poke(space->memory, breakpoint->address, breakpoint->original,
                    arch_breakpoint.length);
}

void breakpoint_lift(struct space *space, struct breakpoint *breakpoint)
{
    if (space->shortcut)
        space->shortcut->make_way(space->shortcut, breakpoint->address);
    if (breakpoint->planted)
        restore_original(space, breakpoint);
    breakpoint->planted = false;
    breakpoint->changed_at = ++space->changes;
}

void space_hide_breakpoints(const struct space *space, remote_addr address, uint8_t *bytes,
                            size_t size)
{
    for (size_t i = 0; i + arch_breakpoint.length <= size; i++) {
        const struct breakpoint *breakpoint = breakpoint_find(space, address + i);
        if (breakpoint && breakpoint->planted)
            memcpy(bytes + i, breakpoint->original, arch_breakpoint.length);
    }
}

size_t space_read_original(const struct space *space, remote_addr address, uint8_t *bytes,
                           size_t size)
{
    size = memory_peek(space->memory, address, bytes, size);
    if (space->shortcut)
        space->shortcut->hide(space->shortcut, address, bytes, size);
    space_hide_breakpoints(space, address, bytes, size);
    return size;
}

struct code space_read_code(const struct space *space, remote_addr address, size_t length)
{
    struct code code = {0};

    code.length = space_read_original(space, address, code.bytes, length);
    return code;
}

void space_forget_object(struct space *space, size_t index)
{
    VECTOR(struct breakpoint *) gone = {0};

    map_each(struct breakpoint, breakpoint, &space->breakpoints) {
        breakpoint_forget_sites(breakpoint);
        if (object_has_code_at(&space->objects.items[index], breakpoint->address))
            vector_push(&gone, breakpoint);
    }
    vector_each(breakpoint, &gone) {
        const struct displaced *displaced = (*breakpoint)->displaced;
        if (displaced && displaced->slot) {
            map_remove(&space->slots, displaced->slot);
            if (!displaced->in_slack)
                vector_push(&space->free_slots, displaced->slot);
        }
        map_remove(&space->breakpoints, (*breakpoint)->address);
        breakpoint_free(*breakpoint);
    }
    vector_free(&gone);
    if (space->shortcut)
        space->shortcut->object_unloaded(space->shortcut);
    image_release(space->objects.items[index].image);
    vector_remove(&space->objects, index);
}

/* Other threads may have changed the parent since the kernel copied its memory. */
static void reconcile(struct space *child, struct breakpoint *breakpoint)
{
    uint8_t now[MAX_BREAKPOINT_LENGTH];
    size_t length = arch_breakpoint.length;

    if (!breakpoint->planted)
        restore_original(child, breakpoint);
    else if (memory_peek(child->memory, breakpoint->address, now, length) == length &&
             memcmp(now, breakpoint->original, length) == 0)
        memory_poke(child->memory, breakpoint->address, arch_breakpoint.bytes, length);
}

/* A slot that was filled late may be empty in the child, which then takes another. */
static void copy_breakpoint(struct space *child, const struct breakpoint *original,
                            uint64_t changes)
{
    struct breakpoint *copy = NEW(struct breakpoint);

    *copy = *original;
    memset(&copy->targets, 0, sizeof copy->targets);
    vector_each(target, &original->targets)
        vector_push(&copy->targets, *target);
    copy->displaced = NULL;
    copy->sites = (struct map){0};
    copy->jumps = NULL;
    if (original->displaced && original->changed_at <= changes) {
        copy->displaced = NEW(struct displaced);
        *copy->displaced = *original->displaced;
        if (copy->displaced->slot)
            map_put(&child->slots, copy->displaced->slot, copy);
    }
    if (original->changed_at > changes)
        reconcile(child, copy);
    map_put(&child->breakpoints, copy->address, copy);
}

struct space *space_fork(const struct space *parent, pid_t tid, uint64_t changes)
{
    struct space *child = space_new(tid);
    auto_maps struct maps maps = parent->areas.count > 0 ? maps_read(tid) : (struct maps){0};

    child->abi = parent->abi;
    child->changes = parent->changes;
    child->loader_hook = parent->loader_hook;
    child->debug_pointer = parent->debug_pointer;
    child->r_debug = parent->r_debug;
    child->has_past = true;
    vector_each(code, &parent->allocator_code)
        vector_push(&child->allocator_code, *code);
    child->synced = parent->synced;
    child->has_inner_stacks = parent->has_inner_stacks;
    child->withdrawn = parent->withdrawn;
    vector_each(object, &parent->objects) {
        vector_push(&child->objects, *object);
        if (object->image)
            object->image->references++;
    }
    vector_each(area, &parent->areas)
        if (maps_find(&maps, *area))
            vector_push(&child->areas, *area);
    vector_each(slot, &parent->free_slots)
        if (maps_find(&maps, *slot))
            vector_push(&child->free_slots, *slot);
    map_each(const struct breakpoint, breakpoint, &parent->breakpoints)
        copy_breakpoint(child, breakpoint, changes);
    return child;
}
