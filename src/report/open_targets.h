/* What a number of descriptors are most often open on. */
#ifndef REPORT_OPEN_TARGETS_H
#define REPORT_OPEN_TARGETS_H

#include "model/model.h"

typedef VECTOR(const struct descriptor *) descriptor_list;

struct open_targets {
    struct open_target {
        char *name; /* a path, a peer or the like */
        size_t count;
    } top[16];
    size_t count;
    size_t total; /* of descriptors */
};

struct open_targets open_targets_of(const descriptor_list *descriptors);
void open_targets_free(struct open_targets *targets);

#endif
