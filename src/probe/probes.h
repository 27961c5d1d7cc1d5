/* Reports library calls, by breakpoints. */
#ifndef PROBE_PROBES_H
#define PROBE_PROBES_H

#include "engine/engine.h"

struct probe_options {
    const char *const *libraries; /* patterns */
    size_t library_count;
    bool imports; /* of the executable */
};

struct extension *probes_new(const struct probe_options *options);
void probes_free(struct extension *extension);

/* Each call gives one more thing that was asked for and never found; then NULL. */
struct error *probes_next_unmatched(struct extension *extension);

#endif
