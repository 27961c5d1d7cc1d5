/* Samples by perf events, which stop no thread and need no ptrace. */
#ifndef SAMPLE_PERF_SAMPLER_H
#define SAMPLE_PERF_SAMPLER_H

#include "sample/perf_event.h"
#include "sample/processes.h"

/* Whether the machine has the event for this, and lets us see it. */
bool perf_sampler_can(struct sampling sampling, enum perf_access access);

struct perf_sampler *perf_sampler_new(struct collector *collector, struct processes *processes);
void perf_sampler_free(struct perf_sampler *sampler);

/* The targets are as for perf_list_targets. */
struct error *perf_sampler_start(struct perf_sampler *sampler, struct sampling sampling,
                                 enum perf_access access, const pid_list *pids,
                                 pid_t launched) MUST_CHECK;

/* Waits until there are records, or the fd is readable, or a signal comes; then hands on what there
 * is. */
void perf_sampler_serve(struct perf_sampler *sampler, int fd);

/* Hands on the last records. Returns how much of the event there was, sampled or not. */
uint64_t perf_sampler_stop(struct perf_sampler *sampler);

#endif
