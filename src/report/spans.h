/* --format=otlp and --otlp: a span for each process, connection, stall and failed call. */
#ifndef REPORT_SPANS_H
#define REPORT_SPANS_H

#include "report/net/net.h"
#include "report/slow/stall.h"

struct span_settings {
    const char *url; /* of a collector, or NULL */
    bool writes;     /* to the output */

    /* Of reports that must come before this one. */
    const struct stall_settings *stalls;
    const struct net_settings *net;
};

/* Its settings are a struct span_settings. */
extern const struct report_kind spans_report;

#endif
