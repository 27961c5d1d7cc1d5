/* The failures that nothing has resolved so far. */
#ifndef REPORT_WHY_FAILURES_H
#define REPORT_WHY_FAILURES_H

#include "model/model.h"

enum gravity {
    GRAVITY_NONE,    /* every program meets it */
    GRAVITY_PROBE,   /* programs usually go on without it */
    GRAVITY_SUSPECT, /* it matters unless the process succeeds */
    GRAVITY_REAL,
};

struct failure {
    int error;        /* 0 for a fatal signal */
    int signal;       /* or 0 */
    const char *verb; /* such as "open" or "connect" */
    const char *call; /* NULL for a signal */
    char *subject, *cause;
    struct stack *stack;
    enum gravity gravity;
    uint64_t count;
    nanoseconds time; /* of the latest */

    /* What a success is matched by: a path's last name or a port, and the whole of each path or
     * address that was tried. In a search, finding the name anywhere will do. */
    char *name;
    VECTOR(char *) places;
    unsigned intent;
    bool is_absent, is_search;

    const struct process *process; /* NULL once it has ended */
    pid_t pid;
    char process_name[16];
    bool process_runs, process_failed; /* when it or the trace ended */
};

typedef VECTOR(struct failure *) failure_list;

/* A zeroed one is ready. */
struct failures {
    failure_list list; /* the latest last */
    struct map names;  /* how many have each, by its hash */
    uint64_t forgotten;
};

/* Something that a process tried, and that failed or succeeded. */
struct deed {
    const struct process *process;
    const char *call, *name;
    const char *place; /* NULL if there is none */
    unsigned intent;
    int error;
    nanoseconds time;
};

bool failures_have_name(const struct failures *failures, const char *name);

/* Counts the deed with an earlier failure at its place, if there is one. */
bool failures_repeat(struct failures *failures, const struct deed *deed);

/* Adds the deed's place to a search for its name that came up empty, if there is one. */
struct failure *failures_widen_search(struct failures *failures, const struct deed *deed);

/* The caller fills in the rest. */
struct failure *failures_add(struct failures *failures, const struct deed *deed, const char *verb,
                             const char *subject, const char *cause);
void failures_resolve(struct failures *failures, const struct deed *success);

/* A process wrote this to standard error: what it names there is no mere probe. */
void failures_hear(struct failures *failures, const struct process *process, const char *text);

/* Unless they are to be kept, forgets the probes of a process that succeeded. */
void failures_end_process(struct failures *failures, const struct process *process, bool keep);
void failures_free(struct failures *failures);

#endif
