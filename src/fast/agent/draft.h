/* How the agent writes a record. */
#ifndef FAST_AGENT_DRAFT_H
#define FAST_AGENT_DRAFT_H

#include "arch/x86_64/agent/machine.h"
#include "fast/agent/protocol.h"

/* A record that is being written. */
struct draft {
    struct capture capture;
    struct lane *lane;
    const struct control *control;
    struct record *record;
};

/* The tracer reads a stopped thread's memory, so only the compiler could reorder these. */
static inline void keep_order(void)
{
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
}

static inline bool read_memory(const struct lane *lane, uint64_t address, void *bytes, size_t size)
{
    if (!lane->may_fault)
        return capture_read_carefully(bytes, address, size) == size;
    __builtin_memcpy(bytes, (const void *)(uintptr_t)address, size);
    return true;
}

/* Returns NULL if the ring is full. */
static inline void *draft_begin(struct draft *draft, enum record_kind kind, size_t size)
{
    struct lane *lane = draft->lane;
    uint64_t room = RING_SIZE - (lane->head - __atomic_load_n(&lane->tail, __ATOMIC_ACQUIRE));
    uint8_t *start = lane->ring + lane->head % RING_SIZE;

    if (room < size)
        return NULL;

    /* The tracer's CPU had these lines last, and stores would queue up behind them. */
    __builtin_prefetch(start + LOOK_AHEAD, 1);
    __builtin_prefetch(start + LOOK_AHEAD + CACHE_LINE, 1);
    draft->capture.next = start + size;
    draft->capture.limit = start + (room < MAX_RECORD ? room : MAX_RECORD);
    draft->record = (struct record *)start;
    draft->record->kind = kind;
    return start;
}

static inline void draft_publish(struct draft *draft)
{
    struct lane *lane = draft->lane;
    uint32_t size = (uint32_t)(draft->capture.next - (uint8_t *)draft->record);

    draft->record->size = size;
    draft->record->ticks = machine_ticks();
    lane->newest = lane->head;
    keep_order();
    machine_mark(&lane->frame);
    __atomic_store_n(&lane->head, lane->head + size, __ATOMIC_RELEASE);
    keep_order();

    uint32_t bell = __atomic_load_n(&lane->bell, __ATOMIC_RELAXED);
    if (bell != 0)
        __atomic_store_n(&((struct control *)draft->control)->bells.bytes[bell % BELLS], 1,
                         __ATOMIC_RELEASE);
}

#endif
