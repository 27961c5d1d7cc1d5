/* The jumps that we have written into the program's code, and their trampolines. */
#include "fast/state.h"

#include "proc/memory.h"

/* The rest of what a displacement can span is for the operands of the copies. */
#define COMFORTABLE_REACH (UINT64_C(1) << 30)

enum { MAX_DETOURS = 1 << 16, NEARBY = 256 << 10 };

void detours_hide(const struct host *host, remote_addr address, uint8_t *bytes, size_t size)
{
    vector_each(each, &host->detours) {
        const struct detour *detour = *each;
        if (!detour->is_applied || detour->address >= address + size)
            continue;
        for (remote_addr at = MAX(address, detour->address);
             at < MIN(address + size, detour->address + detour->jump.length); at++)
            bytes[at - address] = detour->original[at - detour->address];
    }
}

size_t detours_read(const struct host *host, remote_addr address, uint8_t *bytes, size_t size)
{
    size = memory_peek(host->memory, address, bytes, size);
    detours_hide(host, address, bytes, size);
    return size;
}

static bool place(struct host *host, struct task *task, struct detour *detour,
                  const struct detoured_code *code, struct jump jump, bool may_cramp_heap)
{
    uint8_t bytes[MAX_TRAMPOLINE];
    size_t lead = trampoline_lead(code);

    if (jump.highest - jump.lowest > COMFORTABLE_REACH) {
        jump.lowest = code->address - MIN(code->address, COMFORTABLE_REACH);
        jump.highest = MIN(jump.highest, code->address + COMFORTABLE_REACH);
    }
    if (jump.highest < lead || !trampoline_build(&detour->trampoline, bytes, code, code->address))
        return false;

    remote_addr start = areas_take(host, task, MAX(jump.lowest, lead) - lead, jump.highest - lead,
                                   detour->trampoline.size, may_cramp_heap);
    return start && trampoline_build(&detour->trampoline, bytes, code, start) &&
           memory_poke(host->memory, start, bytes, detour->trampoline.size);
}

struct detour *detour_new(struct host *host, struct task *task, const struct detoured_code *code,
                          size_t length, bool may_cramp_heap)
{
    struct detour made = {.address = code->address, .opcode = code->bytes[0], .hook = code->hook};
    size_t readable = detours_read(host, code->address, made.original, sizeof made.original);
    struct jump jump;

    for (unsigned form = 0; form < JUMP_FORMS && host->detours.count < MAX_DETOURS; form++) {
        if (!jump_plan(&jump, form, code->address, made.original, length))
            continue;
        made.span = MAX(jump.span, code->size);
        if (made.span > readable || detour_overlapping(host, code->address, made.span) ||
            !place(host, task, &made, code, jump, may_cramp_heap))
            continue;
        made.jump = jump_encode(&jump, code->address, length, made.trampoline.entry);
        made.jump_span = jump.span;

        struct detour *detour = NEW(struct detour);
        *detour = made;
        vector_push(&host->detours, detour);
        return detour;
    }
    return NULL;
}

/* Only one byte can be written at once for certain. So a breakpoint guards the rest meanwhile. */
static bool overwrite(const struct host *host, remote_addr address, const uint8_t *bytes,
                      size_t size)
{
    return (size == 1 || (memory_poke(host->memory, address, arch_breakpoint.bytes, 1) &&
                          memory_poke(host->memory, address + 1, bytes + 1, size - 1))) &&
           memory_poke(host->memory, address, bytes, 1);
}

static bool holds(const struct host *host, remote_addr address, const uint8_t *bytes, size_t size)
{
    uint8_t found[sizeof((struct detour){0}.original)];

    return memory_peek(host->memory, address, found, size) == size &&
           memcmp(found, bytes, size) == 0;
}

/* Our own part may be a single byte, which anything could hold by chance. */
static bool holds_jump(const struct host *host, const struct detour *detour)
{
    uint8_t whole[sizeof detour->original];

    memcpy(whole, detour->original, detour->jump_span);
    memcpy(whole, detour->jump.bytes, detour->jump.length);
    return holds(host, detour->address, whole, detour->jump_span);
}

/* Ranges only grow, so the agent may read them at any time. */
static void note_range(struct host *host, remote_addr start, remote_addr end)
{
    struct detoured_ranges *own = &host->detoured;
    size_t index = 0;

    while (index < own->count &&
           (start > own->ranges[index].end + NEARBY || end + NEARBY < own->ranges[index].start))
        index++;
    index = MIN(index, DETOURED_RANGES - 1);
    if (index == own->count)
        own->ranges[own->count++].start = start;
    own->ranges[index].start = MIN(own->ranges[index].start, start);
    own->ranges[index].end = MAX(own->ranges[index].end, end);
    host->control->detoured.ranges[index] = own->ranges[index];
    __atomic_store_n(&host->control->detoured.count, own->count, __ATOMIC_RELEASE);
}

bool detour_apply(struct host *host, struct detour *detour)
{
    if (detour_overlapping(host, detour->address, detour->span) ||
        !holds(host, detour->address, detour->original, detour->span))
        return false;
    note_range(host, detour->address, detour->address + detour->span);
    detour->is_applied = overwrite(host, detour->address, detour->jump.bytes, detour->jump.length);
    return detour->is_applied;
}

/* The code may have been unmapped, and something else put there. */
void detour_remove(struct host *host, struct detour *detour)
{
    if (!detour->is_applied)
        return;
    host->keeps_areas |= host->memory < 0 ||
                         (holds_jump(host, detour) &&
                          !overwrite(host, detour->address, detour->original, detour->jump.length));
    detour->is_applied = false;
}

struct detour *detour_find(const struct host *host, remote_addr address)
{
    for (size_t i = host->detours.count; i-- > 0;)
        if (host->detours.items[i]->address == address)
            return host->detours.items[i];
    return NULL;
}

struct detour *detour_of_trampoline(const struct host *host, remote_addr pc)
{
    if (areas_hold(host, pc))
        vector_each(detour, &host->detours)
            if (pc - (*detour)->trampoline.start < (*detour)->trampoline.size)
                return *detour;
    return NULL;
}

struct detour *detour_overlapping(const struct host *host, remote_addr address, size_t size)
{
    vector_each(detour, &host->detours)
        if ((*detour)->is_applied && (*detour)->address < address + size &&
            address < (*detour)->address + (*detour)->span)
            return *detour;
    return NULL;
}

void detours_check(struct host *host)
{
    vector_each(each, &host->detours) {
        struct detour *detour = *each;
        if (detour->is_applied && !holds_jump(host, detour))
            detour->is_applied = false;
    }
}
