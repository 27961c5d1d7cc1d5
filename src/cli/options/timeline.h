/* The options for what happens over time: stalls, connections, timelines and spans. */
#ifndef CLI_OPTIONS_TIMELINE_H
#define CLI_OPTIONS_TIMELINE_H

#include "report/spans.h"

struct timeline_options {
    struct stall_settings slow; /* its threshold is 0 unless something watches for stalls */
    struct net_settings net;
    struct span_settings spans;
};

struct options;

/* Checks them and adds their reports, before reports_settle. */
struct error *timeline_settle(struct options *options) MUST_CHECK;

/* Whether the output is for another tool, and so can hold nothing else. */
bool timeline_is_exported(const struct options *options);

#endif
