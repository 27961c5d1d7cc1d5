/* For what looks at a process once, and does not trace it. */
#ifndef CLI_ANSWER_H
#define CLI_ANSWER_H

#include "cli/options.h"
#include "inspect/pause.h"
#include "inspect/snapshot.h"

/* Writes to standard output, or where -o says. JSON gets its header line. */
struct error *answer_write(const struct options *options, const struct buffer *lines) MUST_CHECK;

/* One look at the process that -p names. */
struct visit {
    struct pause pause;

    /* Called while the process is at rest. */
    struct error *(*look)(struct visit *visit, struct snapshot *snapshot);
    struct error *error;
};

struct error *visit_process(struct visit *visit, pid_t id) MUST_CHECK;

/* For look, during which signals wait: whether one has come that is to end trace. */
bool visit_is_cancelled(void);

#endif
