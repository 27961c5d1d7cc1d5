/* One run of --profile or --counters: chooses how to sample, and does so until the end. */
#ifndef SAMPLE_MEASUREMENT_H
#define SAMPLE_MEASUREMENT_H

#include "engine/engine.h"
#include "sample/counters.h"
#include "sample/profile.h"

enum sampler_kind { SAMPLER_NONE, SAMPLER_PERF, SAMPLER_POLLER };

struct method {
    enum sampler_kind sampler;
    enum perf_access access;
    const char *refusal; /* what forbade perf events */
};

/* Fails, naming it, if there is no way to sample that event here. */
struct error *method_choose(struct sampling sampling, struct method *method) MUST_CHECK;

struct measurement {
    /* What to do. */
    struct method method;
    struct sampling sampling;
    struct profile *profile; /* NULL for none */
    bool counts;
    pid_list pids;                 /* of processes */
    const struct program *program; /* NULL for none */
    nanoseconds time_limit;        /* 0 for none */

    /* began is called in the thread that measures, once any program has been forked. A signal
     * handler in that thread ends the run by setting ending and calling wakeup_now. */
    void (*began)(struct measurement *measurement);
    const volatile sig_atomic_t *ending;

    /* What came of it. */
    pid_t program_pid;
    bool program_has_ended;
    int wait_status;
    struct totals totals;
    VECTOR(char *) notices; /* the engine's, for the caller to free */
    uint64_t event_total;   /* of a perf event: how much there was, sampled or not */
};

/* Until the program and the processes have ended, but not their children. Every signal must be
 * blocked. The profile is then settled. */
struct error *measurement_run(struct measurement *measurement) MUST_CHECK;

#endif
