/* The rows of a summary, and how they are sorted and written. */
#ifndef REPORT_SUMMARY_TABLE_H
#define REPORT_SUMMARY_TABLE_H

#include "report/summary.h"

struct timing {
    nanoseconds total, shortest, longest;
};

struct tally {
    uint64_t calls, errors;
    struct timing time, wall;
    nanoseconds self;
    nanoseconds repeated; /* of the total, what an outer call of the same function has too */
};

static inline void timing_add(struct timing *sum, const struct timing *more, bool is_first)
{
    sum->total += more->total;
    sum->shortest = is_first ? more->shortest : MIN(sum->shortest, more->shortest);
    sum->longest = MAX(sum->longest, more->longest);
}

static inline void tally_add(struct tally *sum, const struct tally *more)
{
    timing_add(&sum->time, &more->time, sum->calls == 0);
    timing_add(&sum->wall, &more->wall, sum->calls == 0);
    sum->self += more->self;
    sum->repeated += more->repeated;
    sum->calls += more->calls;
    sum->errors += more->errors;
}

struct row {
    const char *name, *library, *label;
    const struct abi *abi;
    uint64_t number;
    struct tally tally;

    /* NULL without histograms; and the second unless the call works on a file. */
    struct histogram *latency;
    const char *file_operation;
};

typedef VECTOR(struct row *) table;

/* The syscalls of each ABI, then library calls. */
enum { LIBRARY_TABLE = MAX_ABIS, TABLES };

void table_sort(table *rows, enum measure order);

struct file_latencies;

void tables_write_text(struct buffer *out, const table tables[TABLES], struct file_latencies *files,
                       const struct summary_options *options);
void tables_write_json(struct buffer *out, const table tables[TABLES], struct file_latencies *files,
                       const struct summary_options *options);

#endif
