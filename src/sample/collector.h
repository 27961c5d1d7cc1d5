/* Takes samples to a thread of its own, which unwinds them into a graph. Reading a large file's
 * symbols then holds up neither the program nor the sampler. One thread makes all these calls. */
#ifndef SAMPLE_COLLECTOR_H
#define SAMPLE_COLLECTOR_H

#include "sample/profile.h"

struct collector;

/* The profile is the collector's until it finishes. */
struct error *collector_start(struct profile *profile, struct collector **started) MUST_CHECK;

/* Takes over the sample. One of a wait gives that its stack, or a better one, and no weight. */
void collector_add(struct collector *collector, struct sample *sample);

/* Takes over the wait. */
void collector_end_wait(struct collector *collector, struct sampled_wait *wait, uint64_t weight);

/* It has exited or execed. */
void collector_end_process(struct collector *collector, pid_t pid);

void collector_count_lost(struct collector *collector, uint64_t samples);

/* Works off what is waiting, and frees the collector. */
void collector_finish(struct collector *collector);

#endif
