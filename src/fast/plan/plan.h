/* Derives from a call's description what must be copied, in process, to decode it later. */
#ifndef FAST_PLAN_PLAN_H
#define FAST_PLAN_PLAN_H

#include "base/buffer.h"
#include "event/call.h"
#include "event/source.h"

/* The most that any decoder of the trace will ask for. */
struct plan_limits {
    size_t string_limit, array_limit;
    bool verbose;
};

/* Steps for capture_run, which work at any aligned address. Empty where there is nothing to do. */
struct plan {
    struct buffer steps[2]; /* by phase */
};

/* Of a native call. Returns false if it always needs an ordinary stop. Nothing that a function's
 * plan does at exit needs the pieces of its entry. */
bool plan_make(struct plan *plan, const struct call_desc *desc, bool is_function,
               const struct plan_limits *limits);
void plan_free(struct plan *plan);

#endif
