/* A source that reads what was captured of one phase of a call. */
#ifndef FAST_PLAN_RECORDING_H
#define FAST_PLAN_RECORDING_H

#include "event/source.h"

struct recording {
    struct source source;
    struct source *live;   /* for the facts that are not captured */
    const uint8_t *pieces; /* as the program wrote them, so they may be anything */
    size_t size;
    bool has_missed; /* something was asked for that the plan should have captured */
};

void recording_init(struct recording *recording, struct source *live);

#endif
