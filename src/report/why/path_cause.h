/* Why a call on a path failed. Causes are not yet escaped. */
#ifndef REPORT_WHY_PATH_CAUSE_H
#define REPORT_WHY_PATH_CAUSE_H

#include "report/why/walk.h"

/* What a call does with a path. */
enum intent {
    INTENT_RUNS = X_OK, /* or enters, if it is a directory */
    INTENT_WRITES = W_OK,
    INTENT_READS = R_OK,
    INTENT_ACCESS = R_OK | W_OK | X_OK,
    INTENT_CREATES = 1 << 3,
    INTENT_REMOVES = 1 << 4,
    INTENT_OWNS = 1 << 5,
    INTENT_EXECUTES = 1 << 6,
    INTENT_PROBES = 1 << 7, /* it only asks about the file */
    INTENT_KEEPS_LINK = 1 << 8,
};

struct attempt {
    const struct viewpoint *view;
    struct path_argument path;
    unsigned intent;
    int error;
    bool wants_suggestion;            /* of a name that is there, for one that is not */
    struct buffer *missing_directory; /* unless NULL, gets the path from our root of any such */
};

enum finding {
    FINDING_NONE,   /* this path does not account for the error; nothing was added */
    FINDING_ABSENT, /* it is simply not there */
    FINDING_FAULT,
};

enum finding explain_path(struct buffer *cause, const struct attempt *attempt);

/* For a file system that is full, or read-only. */
bool explain_file_system(struct buffer *cause, const struct viewpoint *view,
                         const struct walk_step *file, int error);

/* exec_cause.c: for a program that was found, and whose mode lets it run. */
bool explain_program(struct buffer *cause, const struct attempt *attempt,
                     const struct walk_step *program);

#endif
