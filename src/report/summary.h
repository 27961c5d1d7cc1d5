/* -c: how often each call was made, how often it failed, and how long it took. */
#ifndef REPORT_SUMMARY_H
#define REPORT_SUMMARY_H

#include "event/event.h"
#include "event/selection.h"
#include "output/logs.h"

enum summary_order {
    ORDER_TIME,
    ORDER_MIN_TIME,
    ORDER_MAX_TIME,
    ORDER_AVERAGE_TIME,
    ORDER_CALLS,
    ORDER_ERRORS,
    ORDER_NAME,
    ORDER_NUMBER,
};

struct summary_options {
    enum summary_order order;
    bool wall_clock; /* for syscalls, instead of system time; library calls always use it */
    bool json;
    enum outcome_filter outcomes;
};

/* The summary is written when the sink finishes. */
struct sink *summary_sink_new(struct log *log, const struct summary_options *options);

#endif
