/* Decodes a call in this process twice, live and from its planned capture, and compares. */
#ifndef PLAN_TRIAL_H
#define PLAN_TRIAL_H

#include "../unit.h"

#include "decode/decode.h"
#include "fast/agent/capture.h"
#include "fast/plan/plan.h"

/* The one descriptor that passes for a netlink socket. */
enum { NETLINK_FD = 2 };

struct trial {
    const char *label; /* for a failure's message */
    const struct call_desc *desc;
    bool is_function;
    const struct plan *plan;
    struct decode_options options;
    uint64_t arguments[CAPTURE_ARGUMENTS];
    remote_addr stack_pointer;

    /* Does to memory what the call does, and returns its result. */
    uint64_t (*perform)(const struct trial *trial);
    bool (*is_mapped)(const struct trial *trial, remote_addr address); /* or NULL for all */
    void *context;
};

/* Fails the test if the two differ. Returns false if the plan gave up. */
bool trial_run(const struct trial *trial);

/* Of the last trial, until the next. */
const char *trial_text(void);
void trial_free(void);

/* Plans a trial's call for its options, and runs it. */
bool trial_plan_and_run(struct trial trial);

int run_generated_tests(void);
int run_limit_tests(void);
int run_ordinary_tests(void);

#endif
