/* --hist: how the elapsed times of calls are spread, for each call and for each file. */
#ifndef REPORT_LATENCY_H
#define REPORT_LATENCY_H

#include "base/dict.h"
#include "report/histogram.h"
#include "report/summary_table.h"

/* "read", "write" or "sync" for a call that does that to its first argument; otherwise NULL. */
const char *file_operation_of(const struct call *call);

/* A zeroed one is empty and ready. */
struct file_latencies {
    VECTOR(struct file_latency *) rows;
    struct dict by_key;
    struct buffer key;
    struct arena arena;
};

/* For a call that has returned. */
void file_latencies_add(struct file_latencies *files, const struct event *event,
                        const char *operation, nanoseconds duration);
void file_latencies_free(struct file_latencies *files);

/* These sort the files. */
void latencies_write_text(struct buffer *out, const table tables[TABLES],
                          struct file_latencies *files, bool has_unicode);
void file_latencies_write_json(struct buffer *out, struct file_latencies *files);

void latency_write_json(struct buffer *out, const struct histogram *histogram);

#endif
