/* A report that draws the traced calls by their stacks, weighted by time. */
#ifndef FLAME_CALLS_H
#define FLAME_CALLS_H

#include "flame/formats.h"
#include "report/report.h"

struct call_graph_settings {
    flame_writer *write;
    const char *subject;
    unsigned statuses; /* of the calls that count */
};

extern const struct report_kind call_graph_report;

#endif
