/* What the probes keep in order to follow an allocator. */
#ifndef PROBE_HEAP_STATE_H
#define PROBE_HEAP_STATE_H

#include "arch/code.h"
#include "probe/allocators.h"
#include "probe/shortcut.h"
#include "proc/maps.h"

/* Of all processes. */
struct heap_probes {
    struct heap_listener *listener;
    struct unwinder *unwinder;
    const struct abi *abi;
    VECTOR(struct lesson) lessons; /* from the latest stack */
};

/* Of one address space. */
struct heap_space {
    struct tracked_heap *tracked;
    void (*close)(struct tracked_heap *heap);
    bool has_halted;
    struct sample_counts counts;
};

struct awaited_allocation {
    bool is_active, is_internal;
    struct allocator_call call;
};

/* Of one thread. */
struct heap_thread {
    struct allocation_gate gate;
    struct awaited_allocation block, mapping;
    struct {
        remote_addr function, stack_pointer, address;
    } last_free; /* its address is 0 if another call has come since */
};

struct breakpoint;
struct object;
struct probed;
struct space;

/* allocator_symbols.c */
void allocators_plant(struct probed *probed, struct object *object, const struct maps *maps);

/* allocators.c */
void allocators_on_hit(struct probed *probed, const struct breakpoint *breakpoint,
                       const struct registers *registers, struct hit *hit);
void allocators_on_exit(struct probed *probed);
void allocators_on_exec(struct probed *probed);
void allocators_leave(struct probed *probed);
void allocators_release(struct heap_space *heap);
void allocators_free(struct heap_probes *probes);

#endif
