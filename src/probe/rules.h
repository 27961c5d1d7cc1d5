/* Decides by the user's rules which functions are wanted, and remembers which rules found none. */
#ifndef PROBE_RULES_H
#define PROBE_RULES_H

#include "base/dict.h"
#include "probe/probes.h"

struct rulebook {
    const rule_list *rules;
    struct rule_state *states;
    struct dict strings;
    VECTOR(const char *) libraries; /* all that were seen, for suggestions */
    bool has_seen_objects;
    size_t next_unmatched;
};

void rulebook_init(struct rulebook *book, const rule_list *rules);
void rulebook_free(struct rulebook *book);

struct object_names {
    const char *name;      /* its soname, or the name of its file */
    const char *path;      /* where the kernel says that the file is */
    const char *asked_for; /* what the loader was asked for */
    bool is_executable;
};

/* The rules that are about one object. It lasts as long as the rulebook. */
struct selection {
    unsigned ways;       /* in which something may be selected */
    const char *applies; /* for each rule, '1' or '0' */
};

struct selection rulebook_select(struct rulebook *book, const struct object_names *object);

/* Whether the rules want a function of the object in this way; or rule it out in so many words. */
bool rulebook_wants(struct rulebook *book, struct selection object, unsigned way,
                    const char *symbol);
bool rulebook_excludes(struct rulebook *book, struct selection object, unsigned way,
                       const char *symbol);

struct error *rulebook_next_unmatched(struct rulebook *book);

#endif
