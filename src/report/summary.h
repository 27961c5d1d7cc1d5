/* -c: how often each call was made, how often it failed, and how long it took. */
#ifndef REPORT_SUMMARY_H
#define REPORT_SUMMARY_H

#include "event/event.h"
#include "event/selection.h"
#include "output/logs.h"

/* What a summary can show, and be sorted by. */
enum measure {
    MEASURE_SHARE,
    MEASURE_TOTAL,
    MEASURE_SELF, /* of a library call: without the library calls inside it */
    MEASURE_SHORTEST,
    MEASURE_LONGEST,
    MEASURE_AVERAGE,
    MEASURE_WALL_TOTAL,
    MEASURE_WALL_SHORTEST,
    MEASURE_WALL_LONGEST,
    MEASURE_WALL_AVERAGE,
    MEASURE_CALLS,
    MEASURE_ERRORS,
    MEASURE_NAME,
    MEASURE_NUMBER, /* only for sorting */
    MEASURES,
};

struct summary_options {
    enum measure order, columns[MEASURES];
    size_t column_count;  /* 0 for the usual ones */
    bool wall_clock;      /* for syscalls, instead of system time; library calls always use it */
    nanoseconds overhead; /* to take off each call's time */
    nanoseconds interval; /* how long it counts for, if not the whole run; otherwise 0 */
    bool histograms, has_unicode; /* with which to draw them */
    bool json;
    unsigned statuses; /* of the calls to count */
};

/* The summary is written when the sink finishes. */
struct sink *summary_sink_new(struct log *log, const struct summary_options *options);

/* Frees it, and writes nothing. */
void summary_sink_discard(struct sink *sink);

#endif
