/* The part of the shared memory that is for following an allocator. */
#ifndef FAST_AGENT_HEAP_PROTOCOL_H
#define FAST_AGENT_HEAP_PROTOCOL_H

#include "event/allocation.h"
#include "stack/stride.h"

enum { STRIDE_SLOTS = 1 << 16 };

/* What the tracer has taught about one return address. */
struct known_return {
    uint64_t address; /* written last; 0 in a free slot */
    int32_t distance;
    int16_t saved_frame_pointer;
    uint8_t kind;    /* these three are a stride's */
    bool is_watched; /* an allocator's return to it will be seen */
};

struct heap_control {
    /* The agent counts a block as it is returned, since its free may come before its record is
     * read. The tracer takes that back then, and counts the blocks that it keeps. */
    struct sample_counts counts;

    struct known_return returns[STRIDE_SLOTS]; /* a hash table, never full */
};

/* The slot that has the address, or else the free one where it belongs. */
static inline struct known_return *known_return_slot(struct heap_control *heap, uint64_t address)
{
    uint32_t slot = (uint32_t)(address * 0x9e3779b97f4a7c15 >> 40);

    for (uint32_t tried = 0; tried < STRIDE_SLOTS; tried++, slot++) {
        uint64_t found =
            __atomic_load_n(&heap->returns[slot % STRIDE_SLOTS].address, __ATOMIC_ACQUIRE);
        if (found == address || found == 0)
            break;
    }
    return &heap->returns[slot % STRIDE_SLOTS];
}

struct heap_lane {
    struct allocation_gate gate;

    /* Stack pointers at the entry of calls: the outermost whose result is wanted, or 0; and the
     * latest posix_memalign, with the place for its block. */
    uint64_t awaited, out_call, out;
};

#endif
