/* The reports that follow a program's allocator. */
#ifndef HEAP_REPORTS_H
#define HEAP_REPORTS_H

#include "flame/formats.h"
#include "probe/allocators.h"
#include "report/report.h"

/* What such a report and the session share. */
struct heap_link {
    struct heap_listener *listener; /* for the probes, once the report has started */
    bool has_found_errors;
};

struct heap_settings {
    uint32_t interval; /* between samples, or 0 */
    uint16_t depth;
    flame_writer *draw; /* NULL for text or JSON */
    const char *subject;
    struct heap_link *link;
};

/* --leaks=heap, and --heap-check on a running process. */
extern const struct report_kind heap_leaks_report, heap_frees_report;

#endif
