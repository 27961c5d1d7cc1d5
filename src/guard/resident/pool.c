/* Hands out guarded blocks, and keeps freed ones out of use for as long as it can. */
#include "guard/resident/resident.h"

#include <sys/mman.h>

enum {
    MIN_ALIGNMENT = 16,
    QUARANTINED_PAGES = 8192, /* of order 0. Each further order has a quarter as many slots. */
    MIN_QUARANTINED = 4,
    MAX_PINNED_ORDER = 1, /* larger blocks open only a part of their slot */
    MAX_KEPT_ORDER = 4,   /* larger blocks give their memory back when they are freed */
};

static bool protect(struct range pages, int protection)
{
    return SYSCALL(mprotect, pages.start, pages.size, protection) == 0;
}

static bool discard(struct range pages)
{
    return SYSCALL(madvise, pages.start, pages.size, MADV_DONTNEED) == 0;
}

static struct range slot_pages(const struct slot *slot)
{
    uint64_t size = (uint64_t)POOL_PAGE << slot->order;

    return (struct range){slot->guard - size, size};
}

/* Most of an mprotect goes into splitting and merging mappings. So a slot that is used again gets
 * an advice that its neighbours lack, which keeps it apart. That would slow each fork, though. */
static void pin(const struct control *control, struct slot *slot)
{
    if (slot->is_pinned || slot->state == SLOT_UNUSED || slot->order > MAX_PINNED_ORDER ||
        control->has_forked)
        return;
    slot->is_pinned = true;
    SYSCALL(madvise, slot_pages(slot).start, slot_pages(slot).size, MADV_RANDOM);
}

static void quarantine_add(struct resident *resident, const struct slot *slot)
{
    struct quarantine *quarantine = &resident->quarantines[slot->order];

    STORE(quarantine->cells[ADD(quarantine->tail, 1) % MAX_SLOTS],
          (slot_number)(slot - resident->slots + 1));
}

/* A cell is empty if the thread that is to fill it has been held up. */
static slot_number quarantine_take(struct resident *resident, unsigned order, uint32_t to_keep)
{
    struct quarantine *quarantine = &resident->quarantines[order];

    for (;;) {
        uint32_t head = LOAD(quarantine->head);
        if (LOAD(quarantine->tail) - head <= to_keep)
            return 0;
        if (!REPLACE(quarantine->head, head, head + 1))
            continue;

        slot_number number =
            __atomic_exchange_n(&quarantine->cells[head % MAX_SLOTS], 0, __ATOMIC_ACQ_REL);
        if (number != 0)
            return number;
    }
}

static bool claim(uint32_t *used, uint32_t amount, uint64_t limit, uint32_t *first)
{
    do {
        *first = LOAD(*used);
        if (*first + amount > limit)
            return false;
    } while (!REPLACE(*used, *first, *first + amount));
    return true;
}

/* The smallest blocks must leave some slots to the others, and the largest some pages. */
static slot_number new_slot(const struct service *service, unsigned order)
{
    struct resident *resident = service->resident;
    struct control *control = service->control;
    uint32_t slots = control->slot_limit - (order == 0 ? control->slot_limit / 8 : 0);
    uint64_t room = control->pool.size / POOL_PAGE;
    uint32_t pages = (1U << order) + 1, page, index;

    if (LOAD(control->slot_count) >= slots ||
        !claim(&control->used_pages, pages, room - (order > MAX_KEPT_ORDER ? room / 4 : 0),
               &page) ||
        !claim(&control->slot_count, 1, slots, &index))
        return 0;

    struct slot *slot = &resident->slots[index];
    slot->order = (uint8_t)order;
    slot->guard = control->pool.start + (uint64_t)(page + pages - 1) * POOL_PAGE;
    for (uint32_t i = 0; i < pages; i++)
        resident->page_owners[page + i] = (slot_number)(index + 1);
    return (slot_number)(index + 1);
}

/* Stands for the calling stack, whose depth tells apart the callers of a wrapper. Never 0. */
static uint16_t context_of(const struct service *service)
{
    const uint64_t *top = (const uint64_t *)(service->entry + 1);

    return 1 + ((*top * 0x9e3779b97f4a7c15 >> 32) + (uintptr_t)top / 16) % CONTEXTS;
}

/* Blocks that live long would soon have every slot. So once room is short, each that a context
 * keeps halves its odds, and there is still a chance for what is allocated late.
 * Sets *context, to 0 while there is plenty. */
static bool has_room(const struct service *service, uint16_t *context)
{
    const struct control *control = service->control;
    uint32_t limit = control->slot_limit / 4 * 3, live = LOAD(control->live_count);

    *context = live < limit / 4 * 3 ? 0 : context_of(service);
    if (*context == 0)
        return true;

    uint8_t kept = LOAD(service->resident->kept_by_context[*context]);
    return live < limit && random_below((uint64_t)limit / 4 << kept % 32) < limit - live;
}

/* The quarantine is cut short only when there is no other slot. */
static struct slot *take_slot(const struct service *service, unsigned order)
{
    uint32_t to_keep = MIN_QUARANTINED + (uint32_t)((uint64_t)QUARANTINED_PAGES >> 2 * order);
    slot_number number = quarantine_take(service->resident, order, to_keep);

    if (number == 0)
        number = new_slot(service, order) ?: quarantine_take(service->resident, order, 1);
    return number != 0 ? &service->resident->slots[number - 1] : NULL;
}

static struct slot *find_slot(const struct service *service, uint64_t size)
{
    struct slot *slot = NULL;
    unsigned order = 0;
    uint16_t context;

    while (order < ORDERS && (uint64_t)POOL_PAGE << order < size)
        order++;
    if (order == ORDERS)
        return NULL;

    if (has_room(service, &context))
        slot = take_slot(service, order);
    if (slot)
        slot->context = context;
    else if (!service->control->was_full)
        service->control->was_full = true;
    return slot;
}

static void count_live(const struct service *service, const struct slot *slot, int change)
{
    ADD(service->control->live_count, change);
    if (slot->context != 0)
        ADD(service->resident->kept_by_context[slot->context], change);
}

static struct history *history_of(struct resident *resident, const struct slot *slot)
{
    return &resident->histories[slot - resident->slots];
}

uint64_t pool_allocate(const struct service *service, struct wish wish)
{
    uint64_t alignment = wish.alignment > MIN_ALIGNMENT ? wish.alignment : MIN_ALIGNMENT;

    if (alignment > POOL_PAGE || (wish.alignment & (wish.alignment - 1)))
        return 0;

    struct slot *slot = find_slot(service, wish.size);
    if (!slot)
        return 0;
    pin(service->control, slot);
    STORE(slot->state, SLOT_UNUSED);
    slot->block = (struct range){(slot->guard - wish.size) & -alignment, wish.size};
    slot->has_overflown = false;

    struct range pages = slot_open_pages(slot);
    if (!protect(pages, PROT_READ | PROT_WRITE)) {
        quarantine_add(service->resident, slot);
        return 0;
    }
    if (wish.is_zeroed && !(slot->order > MAX_KEPT_ORDER && discard(pages)))
        machine_fill(pointer_to(slot->block.start), 0, wish.size);
    for (unsigned i = 0; i < CANARIES; i++)
        machine_fill(pointer_to(slot_canary(slot, i).start), CANARY, slot_canary(slot, i).size);
    copy_stack(service, &history_of(service->resident, slot)->allocated);
    count_live(service, slot, 1);
    STORE(slot->state, SLOT_LIVE);
    return slot->block.start;
}

static slot_number owner_of(const struct service *service, uint64_t address)
{
    return service->resident->page_owners[(address - service->control->pool.start) / POOL_PAGE];
}

struct slot *pool_find(const struct service *service, uint64_t address)
{
    struct slot *slots = service->resident->slots;
    slot_number number = owner_of(service, address);

    return number != 0 && slots[number - 1].block.start == address ? &slots[number - 1] : NULL;
}

uint64_t pool_find_stray_byte(const struct service *service, struct range buffer)
{
    if (buffer.size == 0 || !range_holds(service->control->pool, buffer.start) ||
        owner_of(service, buffer.start) == 0)
        return 0;

    const struct slot *slot = &service->resident->slots[owner_of(service, buffer.start) - 1];
    uint64_t end = slot->block.start + slot->block.size;
    if (LOAD(slot->state) != SLOT_LIVE || !range_holds(slot->block, buffer.start))
        return buffer.start;
    return buffer.size > end - buffer.start ? end : 0;
}

static bool is_damaged(const struct slot *slot)
{
    uint8_t changes = 0;

    for (unsigned i = 0; i < CANARIES; i++) {
        struct range canary = slot_canary(slot, i);
        for (uint64_t at = 0; at < canary.size; at++)
            changes |= *(const uint8_t *)pointer_to(canary.start + at) ^ CANARY;
    }
    return changes != 0;
}

/* The contents stay, so a program that is let go on after its error finds what it would have. */
void pool_free(const struct service *service, uint64_t address)
{
    struct slot *slot = pool_find(service, address);

    if (!slot || !REPLACE(slot->state, SLOT_LIVE, SLOT_FREED)) {
        tracer_ask(service, REQUEST_BAD_FREE, address);
        return;
    }
    if (is_damaged(slot))
        tracer_ask(service, REQUEST_DAMAGE, address);
    if (!is_guarding(service))
        return;
    copy_stack(service, &history_of(service->resident, slot)->freed);

    struct range pages = slot_pages(slot);
    pages.size += service->control->has_open_guards ? POOL_PAGE : 0;
    protect(pages, PROT_NONE);
    if (slot->order > MAX_KEPT_ORDER)
        discard(pages);
    count_live(service, slot, -1);
    quarantine_add(service->resident, slot);
}

void pool_open(const struct service *service)
{
    struct control *control = service->control;

    STORE(control->state, GUARD_OFF);
    protect((struct range){control->pool.start, (uint64_t)LOAD(control->used_pages) * POOL_PAGE},
            PROT_READ | PROT_WRITE);
}
