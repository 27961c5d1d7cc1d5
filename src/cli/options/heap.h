/* What is asked about the heap. */
#ifndef CLI_OPTIONS_HEAP_H
#define CLI_OPTIONS_HEAP_H

#include "heap/reports.h"

struct heap_options {
    bool leaks;
    bool checks_frees; /* --heap-check, where blocks cannot be guarded */
    size_t sample;     /* the mean bytes between sampled allocations; 0 for all */

    /* Once the options are settled. Its link is NULL unless the probes follow the allocator. */
    struct heap_settings settings;
    bool implies_fast;
};

struct options;

/* Before the reports are settled. */
struct error *heap_settle(struct options *options) MUST_CHECK;

#endif
