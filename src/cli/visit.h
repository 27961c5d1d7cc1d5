/* One look at the process that -p names, with no trace. */
#ifndef CLI_VISIT_H
#define CLI_VISIT_H

#include "inspect/pause.h"
#include "inspect/snapshot.h"

struct visit {
    struct pause pause;

    /* Called while the process is at rest. */
    struct error *(*look)(struct visit *visit, struct snapshot *snapshot);
    struct error *error;
};

struct error *visit_process(struct visit *visit, pid_t id) MUST_CHECK;

/* For look, during which signals wait: whether one has come that is to end trace. */
bool visit_is_cancelled(void);

/* With what a pause has as shortened. */
void warn_of_shortened_transfer(pid_t pid);

#endif
