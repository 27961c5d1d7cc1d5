/* Records calls inside the program, as a bypass of the engine. docs/architecture.md has the design.
 */
#ifndef FAST_FAST_H
#define FAST_FAST_H

#include "engine/bypass.h"
#include "fast/plan/plan.h"

#include <pthread.h>

struct fast_options {
    const struct syscall_set *selected;
    struct syscall_set stopping; /* those of them that are of no use unless the thread is stopped */
    bool functions_stop;         /* the same of every library call */

    bool decodes; /* so memory must be captured */
    struct plan_limits limits;
    bool describes_fds; /* so they must stay as they are until their calls have been reported */
    bool is_implied;    /* by another option, so the user is not told where it cannot be used */
};

struct fast_counts {
    uint64_t recorded, passed; /* in process: selected calls, and others */
    uint64_t stopped;
};

/* The error says why this machine cannot do it. */
struct error *fast_new(const struct fast_options *options, struct bypass **bypass) MUST_CHECK;
void fast_free(struct bypass *bypass);

/* Like pthread_create, for the thread that is to run the engine. */
int fast_create_thread(pthread_t *thread, void *(*run)(void *), void *argument);

struct fast_counts fast_count(const struct bypass *bypass);

#endif
