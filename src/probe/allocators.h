/* Follows the program's allocator. Its calls are too many to be events, so they have a listener of
 * their own, which hears of the outermost alone. */
#ifndef PROBE_ALLOCATORS_H
#define PROBE_ALLOCATORS_H

#include "engine/engine.h"
#include "event/allocation.h"

/* The listener's record of one address space. */
struct tracked_heap;

/* A call that has returned. */
struct allocation {
    const struct allocator_call *call;
    remote_addr address; /* 0 if it failed */
    nanoseconds time;
    bool is_internal; /* a mapping that the allocator or the C library made for itself */
};

struct heap_listener {
    uint32_t interval;             /* as in a gate */
    uint16_t depth, release_depth; /* of the stacks that it wants */

    /* is_whole: nothing has been allocated there yet. */
    struct tracked_heap *(*open)(struct heap_listener *listener, pid_t pid, bool is_whole);

    /* Comes ahead of a call, if its thread was stopped. It has the names of the callers. */
    void (*unwound)(struct tracked_heap *heap, const struct stack *stack);

    /* As the call begins, so before another thread can be given that memory. Returns whether it
     * was a live block. */
    bool (*released)(struct tracked_heap *heap, const struct allocator_call *call, pid_t tid);

    /* Returns the block that has become live, or 0. That is the old one if a realloc has failed. */
    remote_addr (*allocated)(struct tracked_heap *heap, const struct allocation *allocation);

    /* A block has been handed out unseen. */
    void (*missed)(struct tracked_heap *heap);

    /* The thread is stopped, and will run no more while we trace. is_resizing: it is inside a
     * realloc. */
    void (*thread_halted)(struct tracked_heap *heap, pid_t tid, bool is_resizing);

    /* Every thread has halted, and this one can still show the memory. */
    void (*halted)(struct tracked_heap *heap, pid_t tid, bool has_exited);

    /* A process that had this heap has execed. May be NULL. */
    void (*replaced)(struct tracked_heap *heap, pid_t pid);

    /* This alone may come after the trace has ended. */
    void (*close)(struct tracked_heap *heap);
};

/* Before any task has started. */
void probes_follow_allocators(struct extension *extension, struct heap_listener *listener);

/* With the threads that engine_freeze has stopped: halts every heap. */
void probes_halt_heaps(const struct thread *const *threads, size_t count);

#endif
