/* What a sampler takes from a thread, for another thread of ours to unwind. */
#ifndef SAMPLE_SAMPLE_H
#define SAMPLE_SAMPLE_H

#include "arch/unwind.h"
#include "sample/code_map.h"

enum profile_kind {
    PROFILE_NONE,
    PROFILE_CPU,
    PROFILE_WALL,
    PROFILE_OFF_CPU,
    PROFILE_PAGE_FAULTS,
    PROFILE_CONTEXT_SWITCHES,
    PROFILE_CACHE_MISSES,
};

struct sampling {
    enum profile_kind kind;
    unsigned frequency; /* in Hz */
};

/* One wait of a thread. It is unwound when it is first seen, and weighed when it is over. */
struct sampled_wait {
    _Atomic bool is_incomplete; /* its stack; so a sample with more registers is welcome */

    /* The collector's. */
    struct flame_node *node;
};

/* One allocation. */
struct sample {
    struct code_map *code; /* a reference */
    pid_t tid;
    uint64_t weight;
    struct innermost_frame frame; /* of the program; no ABI if there is none */

    struct sampled_wait *wait; /* NULL if the thread is running */
    const char *wait_name;     /* a constant */

    size_t kernel_count, stack_size;
    remote_addr *kernel; /* innermost first */
    uint8_t *stack;      /* from the stack pointer up */
};

static inline struct sample *sample_new(size_t kernel_count, size_t stack_size)
{
    struct sample *sample =
        xreallocarray(NULL, sizeof *sample + kernel_count * sizeof(remote_addr) + stack_size, 1);
    remote_addr *kernel = (remote_addr *)(sample + 1);

    *sample = (struct sample){.kernel_count = kernel_count,
                              .stack_size = stack_size,
                              .kernel = kernel,
                              .stack = (uint8_t *)(kernel + kernel_count)};
    return sample;
}

#endif
