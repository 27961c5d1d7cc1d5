/* The options that count calls or time: when the trace is to end, and when a period of it has. */
#ifndef CLI_LIMITS_H
#define CLI_LIMITS_H

#include "cli/outputs.h"

struct limits {
    struct outputs *outputs;
    nanoseconds end_time, period_end; /* 0 if there is none */
    uint64_t calls;
    bool reached;
};

/* The clock starts now. */
struct limits limits_start(struct outputs *outputs);

/* For a call that has ended, when there is a limit. */
void limits_count_call(struct limits *limits, const struct call *call);

/* Returns when to call it again, or 0. */
nanoseconds limits_keep_time(struct limits *limits);

#endif
