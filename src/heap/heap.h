/* What is known of one address space's heap, kept up from its allocator's calls. */
#ifndef HEAP_HEAP_H
#define HEAP_HEAP_H

#include "heap/names.h"
#include "heap/table.h"
#include "probe/allocators.h"

enum region_kind {
    REGION_PROGRAM,  /* it counts as a block */
    REGION_INTERNAL, /* the allocator's, or the C library's */
    REGION_STACK,    /* of a thread */
};

/* An anonymous mapping, or what is left of one. */
struct heap_region {
    struct extent extent;
    enum region_kind kind;
    origin_id origin; /* of the program's */
};

struct halted_thread {
    struct innermost_frame frame;
    remote_addr thread_pointer;
};

struct tracked_heap {
    struct heap_listener *listener;
    pid_t pid;
    nanoseconds began;
    bool has_older;   /* blocks, from before the attach or the fork */
    bool has_gaps;    /* some block was handed out unseen */
    bool is_resizing; /* it halted with a realloc half done */
    uint64_t allocations;

    struct block_table blocks;
    VECTOR(struct heap_region) regions; /* by address */
    struct map moving;                  /* struct heap_region, by its start, during an mremap */
    struct origins origins;
    size_t sweep_at; /* this many origins */
    struct names names;
    VECTOR(struct halted_thread) threads;

    void *extension; /* the listener's own */
};

/* One that keeps heaps up, and lacks only what to do when they halt. */
struct heap_listener heap_listener(uint32_t interval, uint16_t depth);

/* Its callbacks, for one that adds to them. */
struct tracked_heap *heap_open(struct heap_listener *listener, pid_t pid, bool is_whole);
bool heap_on_released(struct tracked_heap *heap, const struct allocator_call *call, pid_t tid);
remote_addr heap_on_allocated(struct tracked_heap *heap, const struct allocation *allocation);
void heap_close(struct tracked_heap *heap);

/* Marks a live block as freed. */
void heap_release_block(struct tracked_heap *heap, struct block *block, origin_id freed_by);

/* It may sweep away those that no block has. */
struct origin_record *heap_origin_of(struct tracked_heap *heap, const struct allocator_call *call);

/* The bytes that a block stands for, given its chance of being sampled. */
static inline uint64_t heap_weight(const struct tracked_heap *heap, uint64_t size)
{
    return MAX(size, heap->listener->interval);
}

/* regions.c */
void heap_unmap(struct tracked_heap *heap, const struct allocator_call *call);
void heap_map(struct tracked_heap *heap, const struct allocation *allocation);

/* The index of the first region that ends after the address. */
size_t heap_region_after(const struct tracked_heap *heap, remote_addr address);

#endif
