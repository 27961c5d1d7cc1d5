/* A profile in the making: unwinds samples, names their frames and adds them to a graph. */
#ifndef SAMPLE_PROFILE_H
#define SAMPLE_PROFILE_H

#include "base/error.h"
#include "flame/graph.h"
#include "sample/sample.h"

struct profile {
    struct flame_graph *graph;
    uint64_t samples, lost;
    uint64_t rooted;        /* of the samples: those that were unwound all the way */
    VECTOR(char *) notices; /* for the user, at the end */

    struct unwinder *unwinder;
    struct kernel_symbols *kernel; /* NULL until a sample has such frames */
    struct jit_names *jit;
};

/* frame_limit is 0 for the default. */
struct profile *profile_new(struct sampling sampling, const char *subject, size_t frame_limit);
void profile_free(struct profile *profile);

/* See the collector's functions of these names. */
void profile_add(struct profile *profile, const struct sample *sample);
void profile_end_wait(struct profile *profile, const struct sampled_wait *wait, uint64_t weight);
void profile_end_process(struct profile *profile, pid_t pid);

/* Names what is left, and settles the graph. */
void profile_settle(struct profile *profile);

/* As --profile takes it. */
const char *profile_kind_name(enum profile_kind kind);

#endif
