/* The descriptors that one process had open when it, or the trace, ended. */
#ifndef REPORT_LEAKS_HOLDING_H
#define REPORT_LEAKS_HOLDING_H

#include "report/leaks/sites.h"
#include "report/open_targets.h"
#include "report/wording.h"

/* Those from one site. */
struct held_group {
    struct site *site;
    size_t count;
    bool is_growing;
    double rate; /* a second, since the first of them; 0 if they are too few to say */
    struct open_targets targets;
};

struct holding {
    pid_t pid;
    char name[16];
    bool has_exited;
    size_t open;    /* in all */
    uint64_t limit; /* 0 if unknown */
    size_t growing, unclosed;
    double rate;                      /* of the growing groups together */
    VECTOR(struct held_group) groups; /* the worst first */
    struct open_targets older;        /* than an attach */
};

/* slot: where each descriptor's note has its site, if it is to count. */
struct holding *holding_new(const struct process *process, size_t slot, uint64_t limit);
void holding_free(struct holding *holding);

/* Shows up to this many groups, and as many of what the older descriptors are open on. */
void holding_add_text(struct buffer *out, const struct holding *holding, size_t groups);
void holding_add_json(struct buffer *out, const struct holding *holding);

#endif
