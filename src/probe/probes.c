#include "probe/probes.h"

struct extension *probes_new(const struct probe_options *options)
{
    (void)options;
    return NULL;
}

void probes_free(struct extension *extension)
{
    (void)extension;
}

struct error *probes_next_unmatched(struct extension *extension)
{
    (void)extension;
    return NULL;
}
