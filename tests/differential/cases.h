/* Makes up calls for each case of a description. */
#ifndef DIFFERENTIAL_CASES_H
#define DIFFERENTIAL_CASES_H

#include "generator.h"

enum { MAX_NESTING = 4 };

/* One path through the multiplexers of a syscall. */
struct test_case {
    const struct call_desc *desc;
    uint32_t number;
    uint32_t socketcall; /* if not 0, the call is made through socketcall, by this number */
    const char *name;
    size_t depth;
    const struct signature *signatures[MAX_NESTING + 1];
    const struct branch *branches[MAX_NESTING]; /* NULL for the default */
};

struct job {
    struct generator generator;
    bool covers;
    uint64_t seed;
    size_t rounds;
    char **globs; /* of the cases to run, and then NULL; all if there are none */

    /* Gets each call, which is in the generator. */
    void (*take)(struct job *job, const struct test_case *test);
    void *context;
};

/* Runs the cases that begin as this one does. */
void run_cases(struct job *job, const struct test_case *test);

#endif
