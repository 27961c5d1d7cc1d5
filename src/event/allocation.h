/* A call of the program's allocator, and the choice of those to follow. The agent makes that choice
 * with this same code, so a call that it leaves to a stop has no second chance of being sampled. */
#ifndef EVENT_ALLOCATION_H
#define EVENT_ALLOCATION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/mman.h>

/* The functions, by their arguments. */
enum allocator {
    ALLOCATOR_NONE,
    ALLOCATOR_MALLOC,
    ALLOCATOR_CALLOC,
    ALLOCATOR_MEMALIGN,
    ALLOCATOR_POSIX_MEMALIGN,
    ALLOCATOR_REALLOC,
    ALLOCATOR_FREE,
    ALLOCATOR_MMAP,
    ALLOCATOR_MREMAP,
    ALLOCATOR_MUNMAP,
};

enum { ALLOCATOR_ARGUMENTS = 4, MAX_CALLERS_KEPT = 64, SAMPLE_SLOTS = 1 << 14 };

struct allocator_call {
    uint64_t function, stack_pointer;
    uint64_t old, size; /* what it gives up, and what it asks for */
    uint64_t out;       /* where posix_memalign puts its block */
    uint32_t flags;     /* of mmap */
    uint8_t allocator;
    bool is_reservation; /* it maps memory that cannot be used yet */
    uint16_t depth;
    uint64_t callers[MAX_CALLERS_KEPT]; /* return addresses, innermost first; at least one */
};

/* Without the callers that it does not have. */
static inline size_t allocator_call_size(size_t depth)
{
    return offsetof(struct allocator_call, callers) + depth * sizeof(uint64_t);
}

/* One thread's. */
struct allocation_gate {
    uint32_t interval; /* the mean bytes between samples; 0 to follow every call */
    uint16_t depth, release_depth;
    uint64_t random;
    struct {
        uint64_t function, stack_pointer, return_address, size;
    } previous;
};

/* How many sampled blocks have an address with each hash. A free that finds 0 is of no interest. */
struct sample_counts {
    uint16_t slots[SAMPLE_SLOTS];
};

static inline uint16_t *sample_count(struct sample_counts *counts, uint64_t address)
{
    return &counts->slots[(address * 0x9e3779b97f4a7c15 >> 40) % SAMPLE_SLOTS];
}

static inline bool allocator_maps(enum allocator allocator)
{
    return allocator >= ALLOCATOR_MMAP;
}

static inline bool allocator_only_releases(enum allocator allocator)
{
    return allocator == ALLOCATOR_FREE || allocator == ALLOCATOR_MUNMAP;
}

static inline void allocator_call_describe(struct allocator_call *call, enum allocator allocator,
                                           const uint64_t arguments[ALLOCATOR_ARGUMENTS])
{
    bool releases = allocator >= ALLOCATOR_REALLOC && allocator != ALLOCATOR_MMAP;

    call->allocator = (uint8_t)allocator;
    call->old = releases ? arguments[0] : 0;
    call->out = allocator == ALLOCATOR_POSIX_MEMALIGN ? arguments[0] : 0;
    call->flags = (uint32_t)arguments[3];
    call->is_reservation = (int)arguments[2] == PROT_NONE;
    if (allocator == ALLOCATOR_MALLOC)
        call->size = arguments[0];
    else if (allocator == ALLOCATOR_CALLOC)
        call->size = arguments[0] * arguments[1];
    else if (allocator == ALLOCATOR_POSIX_MEMALIGN || allocator == ALLOCATOR_MREMAP)
        call->size = arguments[2];
    else
        call->size = arguments[1];
}

/* A block's chance is its share of the interval. One that is reached by a tail call, as malloc is
 * from realloc, has had its chance. */
static inline bool gate_samples(const struct allocation_gate *gate,
                                const struct allocator_call *call)
{
    return (gate->random >> 32) * gate->interval >> 32 < call->size &&
           !(call->function != gate->previous.function && call->size == gate->previous.size &&
             call->stack_pointer == gate->previous.stack_pointer &&
             call->callers[0] == gate->previous.return_address);
}

/* Returns what to follow the call as: a realloc that is not sampled may still count as a free. */
static inline enum allocator gate_choose(const struct allocation_gate *gate,
                                         struct sample_counts *counts,
                                         const struct allocator_call *call)
{
    if (allocator_maps(call->allocator))
        return call->allocator != ALLOCATOR_MMAP || (call->flags & MAP_ANONYMOUS) ? call->allocator
                                                                                  : ALLOCATOR_NONE;
    if (call->allocator != ALLOCATOR_FREE && (gate->interval == 0 || gate_samples(gate, call)))
        return call->allocator;
    return call->old != 0 && (gate->interval == 0 || *sample_count(counts, call->old) != 0)
               ? ALLOCATOR_FREE
               : ALLOCATOR_NONE;
}

/* Once the choice has been acted on. */
static inline void gate_advance(struct allocation_gate *gate, const struct allocator_call *call)
{
    gate->random = gate->random * 6364136223846793005 + 1442695040888963407;
    gate->previous.function = call->function;
    gate->previous.stack_pointer = call->stack_pointer;
    gate->previous.return_address = call->callers[0];
    gate->previous.size = call->size;
}

static inline unsigned gate_depth(const struct allocation_gate *gate, enum allocator allocator)
{
    return allocator_only_releases(allocator) ? gate->release_depth : gate->depth;
}

#endif
