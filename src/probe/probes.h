/* Reports library calls, by breakpoints. */
#ifndef PROBE_PROBES_H
#define PROBE_PROBES_H

#include "arch/arch.h"
#include "engine/engine.h"
#include "prototype/prototypes.h"

/* The ways in which a call can be selected. */
enum scope_of_rule {
    RULE_EXPORTS = 1 << 0, /* calls from outside a library, into what it exports */
    RULE_IMPORTS = 1 << 1, /* calls that an object makes to what it imports */
    RULE_ENTRIES = 1 << 2, /* every entry into a function that has a name */
};

/* For each way, the last rule that matches a function decides. A pattern is a glob, or an extended
 * regular expression between slashes. */
struct rule {
    unsigned ways;
    bool excludes;
    bool begins_chain;    /* it and the rules after it take away nothing that earlier ones select */
    const char *function; /* its name, mangled or not; NULL for all */
    const char *object;   /* a name, soname or path; MAIN_OBJECT; or NULL for all */
    const char *spelling; /* of the option, for saying that it matched nothing */
};

#define MAIN_OBJECT "MAIN"

typedef VECTOR(struct rule) rule_list;

/* The rules and the prototypes must outlast the probes. */
struct extension *probes_new(const rule_list *rules, struct prototypes *prototypes);
void probes_free(struct extension *extension);

/* Changes a copy of a stopped thread's registers to what they would be with no breakpoints. */
void probes_correct_registers(struct extension *extension, pid_t tid, struct registers *registers);

/* Each call gives one more thing that was asked for and never found; then NULL. */
struct error *probes_next_unmatched(struct extension *extension);

#endif
