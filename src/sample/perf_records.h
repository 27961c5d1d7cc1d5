/* What the records of a sampling event hold. */
#ifndef SAMPLE_PERF_RECORDS_H
#define SAMPLE_PERF_RECORDS_H

#include "sample/perf_event.h"
#include "sample/processes.h"

struct record_reader {
    struct collector *collector;
    struct processes *processes;
    bool weighs_by_period; /* otherwise each sample has a weight of 1 */
    bool skips_losses;     /* the events count them */
};

/* Asks for the records that are understood here. */
void perf_records_request(struct perf_event_attr *attributes, size_t stack_size);

nanoseconds perf_record_time(const struct perf_event_header *record);

/* Records must come in order of time. */
void perf_record_handle(const struct record_reader *reader, const struct perf_event_header *record);

#endif
